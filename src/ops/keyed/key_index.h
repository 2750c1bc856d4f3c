#pragma once

#include <optional>
#include <span>

#include "ops/variable_resource.h"

namespace reckon::keyed {

/// Finds the row of a key. It is stored nowhere: it lives beside a table's variable of keys, and is built anew when
/// somebody else, such as a checkpoint's reader, has given that a value. No result depends on its layout.
class KeyIndex : public ResourceState {
 public:
  static constexpr int64_t bytes_for(int64_t rows) { return cells_for(rows) * int64_t{sizeof(uint32_t)}; }

  /// That of the variable's value, which must be an int64 vector. Several threads may ask, and then `find`.
  static KeyIndex& of(VariableState& keys);

  [[nodiscard]] int64_t size() const { return std::ssize(keys_); }
  /// The row of each of `wanted`, or -1.
  void find(std::span<const int64_t> wanted, std::span<int64_t> rows) const;

  /// Makes the variable's value fit to change in place, with room for `rows`, of which there will never be more than
  /// `most`. Until `end_changes`, it changes only through this index.
  void begin_changes(Value& keys, int64_t rows, int64_t most);
  /// Returns the new row.
  int64_t append(int64_t key);
  void replace(int64_t row, int64_t key);
  void end_changes(Value& keys);

 private:
  static constexpr int64_t cells_for(int64_t rows) { return 2 * rows + 16; }

  void build(int64_t room);
  void insert(int64_t row);
  [[nodiscard]] int64_t row_in(uint32_t cell) const { return int64_t{cell & row_mask_} - 1; }
  /// The first cell from `at` on that is empty or has the hash's tag.
  [[nodiscard]] size_t probe(size_t at, uint64_t hash) const;

  // While this copy lives, whoever else changes the variable has to give it other storage, and so cannot go unnoticed.
  Value indexed_;
  std::span<int64_t> keys_;

  // A cell has a row plus one in the bits of the mask, and in the others some of its key's hash, so that a search
  // seldom has to fetch a key that is not the one.
  std::optional<Buffer> buffer_;
  std::span<uint32_t> cells_;
  uint32_t row_mask_ = 0;
  int64_t room_ = 0;
};

/// Lets a value that has rows have `rows` of them later without allocating, and never more than `most`.
void reserve_rows(Value& value, int64_t rows, int64_t most);

}  // namespace reckon::keyed
