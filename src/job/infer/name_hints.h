// What the name of a field of whole numbers says about them.
#pragma once

#include <string_view>

namespace reckon::job {

/// They stand for categories, as in "store_id" and "Zip Code".
bool is_named_as_code(std::string_view name);
/// They tell the rows apart, provided that they never repeat.
bool is_named_as_key(std::string_view name);
/// They measure time, even if they just count the rows.
bool is_named_as_time(std::string_view name);

}  // namespace reckon::job
