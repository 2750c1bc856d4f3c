// What the examples share. Each writes its files into the current folder.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <string>
#include <string_view>

/// Prints a figure, and ends the program with an error unless it lies in [low, high].
inline void expect(std::string_view what, double value, double low, double high) {
  std::cout << "  " << what << ": " << value << '\n';
  if (value >= low && value <= high) return;
  std::cerr << "error: that should be from " << low << " to " << high << ".\n";
  std::exit(EXIT_FAILURE);
}

/// The path of a file in the data folder, which is the program's argument.
inline std::string data_file(int argc, char** argv, const std::string& name) {
  std::string path = std::string(argc > 1 ? argv[1] : ".") + '/' + name;
  if (std::filesystem::exists(path)) return path;
  std::cerr << "error: there is no " << path << ". Name a folder that has it; examples/README.md lists the files.\n";
  std::exit(EXIT_FAILURE);
}
