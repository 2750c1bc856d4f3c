// Serialized Summary messages, each with one value. Several joined end to end are one message with all their values.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "formats/png.h"
#include "tensor/value.h"

namespace reckon {

std::string scalar_summary(std::string_view tag, float number);
/// Numbers that are not finite are left out.
std::string histogram_summary(std::string_view tag, std::span<const float> numbers);
std::string image_summary(std::string_view tag, const Picture& picture);
std::string text_summary(std::string_view tag, const Value& strings);

bool is_summary(std::string_view bytes);

}  // namespace reckon
