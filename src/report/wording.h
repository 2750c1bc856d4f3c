// Numbers and metrics as a person would write them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace reckon::report {

/// With so many decimals, commas between thousands, and a true minus sign.
std::string with_decimals(double number, int decimals);
/// To about `digits` significant digits, but a whole part is never rounded. A dash if it is not finite.
std::string rounded(double number, int digits = 3);
/// "12.5%". What is not quite 0 or 1 never looks as if it were.
std::string percent(double share);
/// "1 row", "2,000 rows".
std::string counted(int64_t count, std::string_view noun);

/// "AUC" for "auc_exact". One that has no other name keeps its own.
std::string metric_title(const std::string& metric);

}  // namespace reckon::report
