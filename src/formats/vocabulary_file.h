// A vocabulary file has one term a line.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace reckon {

struct VocabularyFileLayout {
  std::optional<int64_t> size = std::nullopt;        ///< Read only this many terms, which the file must have.
  std::string_view size_option = "vocabulary_size";  ///< What the user calls `size`.
  bool are_integers = false;                         ///< They come back as plain decimal text.
};

/// Takes a BOM and any kind of line end. Throws InvalidArgument, naming the line, for one that is no term.
std::vector<std::string> read_vocabulary_file(const std::string& path, const VocabularyFileLayout& layout = {});

}  // namespace reckon
