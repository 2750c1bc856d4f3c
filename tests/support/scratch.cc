#include "support/scratch.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>

namespace reckon {

namespace fs = std::filesystem;

Scratch::Scratch() : root_(fs::temp_directory_path() / "reckon-test-XXXXXX") {
  if (mkdtemp(root_.data()) == nullptr) throw std::runtime_error("Cannot create " + root_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

std::string Scratch::path(std::string_view name) const {
  return name.empty() ? root_ : (fs::path(root_) / name).string();
}

std::string Scratch::write(std::string_view name, std::string_view contents) const {
  fs::create_directories(fs::path(path(name)).parent_path());
  std::ofstream(path(name), std::ios::binary) << contents;
  return path(name);
}

std::string Scratch::read(std::string_view name) const {
  std::ifstream file(path(name), std::ios::binary);
  if (!file) throw std::runtime_error("Cannot open " + path(name));
  return {std::istreambuf_iterator<char>(file), {}};
}

std::vector<std::string> Scratch::list(std::string_view folder) const {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(path(folder))) names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

CapturedLog::CapturedLog()
    : previous_(set_log_sink([this](Severity severity, std::string_view message) {
        if (severity != Severity::kInfo) text_.append(message).append("\n");
      })) {}

CapturedLog::~CapturedLog() { set_log_sink(previous_); }

}  // namespace reckon
