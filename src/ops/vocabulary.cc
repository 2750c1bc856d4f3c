#include "ops/vocabulary.h"

#include <bit>

#include "base/fingerprint.h"
#include "base/messages.h"

namespace reckon {

Vocabulary::Vocabulary(std::vector<std::string> terms, std::string_view what, std::string file)
    : terms_(std::move(terms)), cells_(std::bit_ceil(2 * terms_.size() + 1)), file_(std::move(file)) {
  if (terms_.empty()) fail("{} is empty. List at least one term.", what);
  for (int64_t id = 0; id < size(); ++id) {
    const uint64_t hash = fingerprint64(terms_[id]);
    Cell& cell = cells_[probe(terms_[id], hash)];
    if (cell.id >= 0) {
      fail("{} has {} twice, as terms {} and {}. Remove one.", what, quote(terms_[id]), cell.id + 1, id + 1);
    }
    cell = {hash, id};
  }
}

}  // namespace reckon
