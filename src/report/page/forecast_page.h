#pragma once

#include <string>

#include "job/forecast/forecast.h"

namespace reckon::report {

/// One HTML document, with the scores and charts of each value.
std::string render_forecast_page(const forecast::Outlook& outlook);
/// Only the charts, as one SVG image.
std::string render_forecast_image(const forecast::Outlook& outlook);

}  // namespace reckon::report
