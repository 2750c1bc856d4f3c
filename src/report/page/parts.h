// What the page is put together from.
#pragma once

#include <string>
#include <string_view>

#include "report/findings.h"
#include "report/page/html.h"
#include "report/page/plot.h"

namespace reckon::report {

/// A whole page. Its header has the `subject` and the `links`.
std::string document(const Html& title, const Html& subject, const Html& links, const Html& sections);

/// A chart or table under its title, with a `caption` that says how to read it. `kind` becomes its attribute
/// data-chart.
Html figure(std::string_view kind, const Html& title, const Html& content, const Html& caption);
Html side_by_side(Across across, const Html& figures);

/// An entry of a legend.
Html legend_key(std::string_view style, const Html& name);
Html legend(const Html& keys);

/// A horizontal bar that fills `share` of its place. `overlay` is drawn on top, in the same place.
Html bar(double share, std::string_view style, const Html& overlay = {});

// The sections' contents. Each is empty if there is nothing to show.
Html show_classification(const Classification& classification);
Html show_regression(const Regression& regression);
Html show_influence(const Findings& findings);
Html show_learning(const Learning& learning);
Html show_table(const Table& table);
Html show_hashing(const Hashing& hashing);

Html style_sheet();

}  // namespace reckon::report
