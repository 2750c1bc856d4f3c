// A keyed table is a family of ordinary variables that grow together: row r of its weights, of their slots and of its
// `uses` belongs to keys[r]. So checkpoints, servers and exports carry it as they do any variables. docs/keyed.md has
// the format.
//
// The weights and their slots are addressed by key, also in their gradients, and only an optimizer's step admits new
// keys. So a forward pass never changes a table, and replicas that agree on a gradient agree on the table.
#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "reckon/ops/variable.h"
#include "tensor/value.h"

namespace reckon::keyed {

/// An id's key is its hash bucket among this many.
inline constexpr int64_t kKeys = std::numeric_limits<int64_t>::max();
/// What `scale_ids` gives an example without ids. It never gets a row.
inline constexpr int64_t kNoKey = 0;

inline constexpr int64_t kMostIds = int64_t{1} << 30;
inline constexpr int64_t kMostCount = 0xFFFF;

/// A new row takes each of its elements from one of this many rows, which the table's initializer has filled.
inline constexpr int64_t kInitialRows = 32;

/// What is added to the weights' name for the other variables.
inline constexpr std::string_view kKeysEnding = "_keys";
inline constexpr std::string_view kUsesEnding = "_uses";
inline constexpr std::string_view kStateEnding = "_state";
inline constexpr std::string_view kInitialEnding = "_initial";
inline constexpr std::string_view kWaitingEnding = "_waiting";

inline constexpr int64_t kFormatVersion = 1;

/// The elements of a table's `state`.
enum StateField : uint8_t {
  kVersion,
  kHand,          ///< The row at which the next search for one to evict begins.
  kSinceHalving,  ///< How many ids a full table has been trained on since its counts were last halved.
  kStateFields,
};

struct Limits {
  int64_t min_count = 1;
  int64_t max_bytes = 0;
  std::optional<int64_t> max_ids = std::nullopt;

  bool operator==(const Limits&) const = default;
};

struct Table {
  std::string name;  ///< Of its weights.
  Limits limits;
  Variable keys;
  Variable uses;
  Variable state;
  Variable initial_rows;
  std::weak_ptr<const void> trainer;  ///< Whoever has the slots. There is one, since a step has to grow them all.
};

/// What a variable knows if its rows are addressed by key.
struct Rows {
  std::shared_ptr<Table> table;
  float fill = 0;  ///< What a key without a row reads as, and what a slot's new row holds.
};

/// Null for any other variable.
const Rows* rows_of(const Variable& variable);

/// How many rows fit the table's limits, with all that it keeps for them. Throws InvalidArgument if none does.
int64_t capacity(const Table& table, int64_t width, int64_t slots);

/// Throws Unimplemented unless `state` is that of a table in the format that we know.
void expect_known_format(const Value& state, const std::string& table);

/// Throws Unimplemented if the variable is keyed. `what` is what would need all its rows at once.
void refuse_if_keyed(const Variable& variable, std::string_view what);

/// Spreads the bits of a key, which a user may have chosen, into the upper ones.
constexpr uint64_t mix(int64_t key) { return static_cast<uint64_t>(key) * 0x9E3779B97F4A7C15; }

/// Where linear probing among `cells` begins.
constexpr size_t home_of(uint64_t hash, size_t cells) {
  return static_cast<size_t>((static_cast<__uint128_t>(hash) * cells) >> 64);
}

constexpr size_t next_cell(size_t at, size_t cells) { return at + 1 == cells ? 0 : at + 1; }

/// Empties the cell `hole` of a table with linear probing, and moves up those that had to pass it.
template <class Cell, class HashOf>
void erase_cell(std::span<Cell> cells, size_t hole, const HashOf& hash_of) {
  const size_t size = cells.size();
  const auto distance = [&](size_t from, size_t to) { return to >= from ? to - from : to + size - from; };
  cells[hole] = 0;
  for (size_t at = next_cell(hole, size); cells[at] != 0; at = next_cell(at, size)) {
    if (distance(home_of(hash_of(cells[at]), size), at) < distance(hole, at)) continue;
    cells[hole] = std::exchange(cells[at], 0);
    hole = at;
  }
}

}  // namespace reckon::keyed
