#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "graph/attrs.h"

namespace reckon {

/// A fixed list of distinct terms, each of which has its place as its id. An integer term is held as its decimal text,
/// which is also how TF hashes one.
class Vocabulary : public AttrObject {
 public:
  /// Throws InvalidArgument, naming `what`, if the list is empty or repeats a term.
  Vocabulary(std::vector<std::string> terms, std::string_view what, std::string file = "");

  /// The path of the file whose lines the terms are, if there is one. An export holds such terms as an asset.
  [[nodiscard]] const std::string& file() const { return file_; }

  [[nodiscard]] const std::vector<std::string>& terms() const { return terms_; }
  [[nodiscard]] int64_t size() const { return std::ssize(terms_); }

  /// -1 if the term, whose fingerprint64 is `hash`, is not there.
  [[nodiscard]] int64_t find(std::string_view term, uint64_t hash) const { return cells_[probe(term, hash)].id; }

 private:
  struct Cell {
    uint64_t hash = 0;
    int64_t id = -1;
  };

  [[nodiscard]] size_t probe(std::string_view term, uint64_t hash) const {
    size_t i = hash & (cells_.size() - 1);
    while (cells_[i].id >= 0 && (cells_[i].hash != hash || terms_[cells_[i].id] != term)) {
      i = (i + 1) & (cells_.size() - 1);
    }
    return i;
  }

  std::vector<std::string> terms_;
  std::vector<Cell> cells_;
  std::string file_;
};

}  // namespace reckon
