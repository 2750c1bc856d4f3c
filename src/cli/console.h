// Standard output is for results, and standard error for everything else.
#pragma once

#include <exception>
#include <string>
#include <string_view>

namespace reckon::cli {

/// Whoever read standard output has gone, as `head` does when it has enough.
struct OutputClosed : std::exception {};

/// With an escape such as \x1b for each byte that a terminal would act on or cannot show, but for those in `kept`.
std::string printable(std::string_view text, std::string_view kept = "");

/// Not buffered. Throws OutputClosed or IoError.
void print_result(std::string_view text);

/// These three never fail, and any thread may call them.
void print_message(std::string_view line);
/// A line that the next status or message replaces. For a terminal only.
void show_status(std::string_view line);
void clear_status();

/// The columns of the terminal on standard error; 0 if it is not one that can redraw a line.
int terminal_width();

/// Prints the library's notices and warnings, each only once, since a job may read a file more than once.
void print_library_log(bool verbose);

}  // namespace reckon::cli
