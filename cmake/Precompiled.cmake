# reckon_precompile(TARGET [HEADER...]) parses the common headers, and any others given, once for all of a target's
# sources. clang-tidy runs without them, so a source that forgets an include is still found out.
function(reckon_precompile target)
  target_precompile_headers(
    ${target} PRIVATE <algorithm> <any> <array> <chrono> <cmath> <functional> <map> <memory> <mutex> <numeric> <optional>
    <ranges> <set> <span> <string> <variant> <vector> ${ARGN})
endfunction()
