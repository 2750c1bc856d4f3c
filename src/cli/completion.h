#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <string_view>

namespace reckon::cli {

/// A script that has `shell`, which is "bash", "zsh" or "fish", complete the commands and options of `app`.
std::string completion_script(const CLI::App& app, std::string_view shell);

}  // namespace reckon::cli
