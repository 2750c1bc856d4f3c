#include "serve/field.h"

#include <algorithm>
#include <limits>

#include "base/messages.h"
#include "serve/scalars.h"

namespace reckon::serve {
namespace {

using enum Json::Kind;

constexpr int64_t kMostNullElements = 10'000'000;

class FieldReader {
 public:
  /// `unit` is what messages call a row.
  FieldReader(const Field& field, std::string_view unit, Values& inputs)
      : field_(field), unit_(unit), inputs_(inputs) {}

  void read_rows(Rows rows) {
    if (field_.separator) return join_cells(rows, *field_.separator);
    if (!field_.splits_place) return stack(rows);
    Value& splits = inputs_[*field_.splits_place];
    splits.reset(DType::kInt64, {std::ssize(rows) + 1});
    const std::span<int64_t> ends = splits.mutable_data<int64_t>();
    ends[0] = 0;
    std::vector<const Json*> items;
    for (size_t row = 0; row < rows.size(); ++row) {
      if (rows[row]->is(kList)) {
        for (const Json& item : rows[row]->items()) items.push_back(&item);
      } else if (!rows[row]->is(kNull)) {
        items.push_back(rows[row]);
      }
      ends[row + 1] = std::ssize(items);
    }
    row_ends_ = ends.subspan(1);
    stack(items);
  }

  void read_column(const Json& column) {
    const Shape& declared = field_.info->shape;
    if (column.is(kList) && declared.rank() != 0) {
      if (declared[0] == Shape::kUnknown && column.size() > kMostRows && !field_.name.ends_with(kValuesSuffix)) {
        refuse_whole(fmt::format("has {} rows, and the limit is {}", column.size(), kMostRows));
      }
      return read_rows(column.item_places());
    }
    if (declared.rank() > 0) refuse_whole(fmt::format("must be a list of rows, not {}", column.describe()));
    unit_ = {};
    fill({{&column}}, {});
    inputs_[field_.place].reshape({});
  }

 private:
  // A row is such a cell as the table had, or a list of its items. Numbers go in as they are spelled.
  void join_cells(Rows rows, char separator) {
    Value& cells = inputs_[field_.place];
    cells.reset(DType::kString, {std::ssize(rows)});
    std::string cell, scratch;
    const auto append = [&](const Json& item) {
      const bool is_number = item.is_number() && item.text() != "NaN";
      cell += is_number ? item.text() : or_missing(bytes_of(item, scratch), item);
      cell += separator;
    };
    for (part_ = 0; part_ < std::ssize(rows); ++part_) {
      cell.clear();
      if (rows[part_]->is(kList)) {
        for (const Json& item : rows[part_]->items()) append(item);
      } else {
        append(*rows[part_]);
      }
      if (!cell.empty()) cell.pop_back();
      cells.append_string(cell);
    }
  }

  void stack(Rows parts) {
    const Shape& declared = field_.info->shape;
    if (declared.rank() == 0) refuse_whole(R"(is a scalar, which only a request with "inputs" can give)");
    Shape shape = declared.has_rank() ? declared.slice(1) : Shape::unknown_rank();
    if (!shape.is_fully_defined()) shape = parts.empty() ? without_elements(shape) : shape_of(*parts[0], shape);
    fill(parts, shape);
  }

  static Shape without_elements(const Shape& declared) {
    Shape shape;
    for (const int64_t size : declared.dims()) shape.push_back(std::max<int64_t>(size, 0));
    return shape;
  }

  // What `declared` leaves open is taken from the first item of each list.
  [[nodiscard]] Shape shape_of(const Json& first, const Shape& declared) const {
    Shape shape;
    const Json* level = &first;
    for (int axis = 0; declared.has_rank() ? axis < declared.rank() : level && level->is(kList); ++axis) {
      if (axis == Shape::kMaxRank - 1) refuse(fmt::format("has more than {} dimensions", Shape::kMaxRank));
      const int64_t found = !level ? 0 : level->is(kList) ? level->size() : 1;
      shape.push_back(declared[axis] == Shape::kUnknown ? found : declared[axis]);
      if (level && level->is(kList)) level = found > 0 ? &*level->items().begin() : nullptr;
    }
    return shape;
  }

  // The shapes are checked first, so that a few long lists cannot claim the memory of a great many.
  void fill(Rows parts, const Shape& shape) {
    int64_t nulls = 0;
    for (part_ = 0; part_ < std::ssize(parts); ++part_) {
      if (field_.takes_null && parts[part_]->is(kNull)) {
        nulls += shape.num_elements();
        if (nulls > kMostNullElements) {
          refuse(fmt::format("is null, and nulls may stand for at most {} elements", kMostNullElements));
        }
      } else {
        check_shape(*parts[part_], shape.dims());
      }
    }
    Value& value = inputs_[field_.place];
    value.reset(field_.info->dtype, Shape{std::ssize(parts)}.concatenate(shape));
    const auto each_element = [&](const auto& store) {
      for (part_ = 0; part_ < std::ssize(parts); ++part_) {
        const int64_t copies = parts[part_]->is(kNull) ? shape.num_elements() : 1;
        for (int64_t copy = 0; copy < copies; ++copy) visit_leaves(*parts[part_], store);
      }
    };
    if (value.dtype() == DType::kString) {
      std::string scratch;
      return each_element([&](const Json& leaf) { value.append_string(or_missing(bytes_of(leaf, scratch), leaf)); });
    }
    visit_type(value.dtype(), [&]<class T>(T) {
      T* next = value.mutable_data<T>().data();
      each_element([&](const Json& leaf) { *next++ = or_missing(scalar_of<T>(leaf), leaf); });
    });
  }

  // A single value and a list of one stand for each other.
  void check_shape(const Json& json, std::span<const int64_t> dims) const {
    if (dims.empty()) {
      if (json.is(kList) && (json.size() != 1 || (*json.items().begin()).is(kList))) {
        refuse(
            fmt::format("has {} where a single value belongs. Its shape is {}", json.describe(), field_.info->shape));
      }
    } else if ((json.is(kList) ? json.size() : 1) != dims[0]) {
      refuse(fmt::format("has {} where a list of {} belongs. Its shape is {}", json.describe(), dims[0],
                         field_.info->shape));
    } else if (json.is(kList)) {
      for (const Json& item : json.items()) check_shape(item, dims.subspan(1));
    } else {
      check_shape(json, dims.subspan(1));
    }
  }

  template <class Visit>
  static void visit_leaves(const Json& json, const Visit& visit) {
    if (!json.is(kList)) return visit(json);
    for (const Json& item : json.items()) visit_leaves(item, visit);
  }

  template <class T>
  [[nodiscard]] T or_missing(const std::optional<T>& element, const Json& leaf) const {
    if (element) return *element;
    if constexpr (std::same_as<T, std::string_view>) {
      if (field_.is_boolean && spells_boolean(leaf)) return leaf.text();
    }
    if (field_.takes_null && (leaf.is(kNull) || (leaf.is(kReal) && leaf.text() == "NaN"))) {  // As pandas has it.
      if constexpr (std::floating_point<T>) return std::numeric_limits<T>::quiet_NaN();
      if constexpr (std::same_as<T, std::string_view>) return "";
      if constexpr (std::same_as<T, int64_t>) return -1;
    }
    refuse(misfit(leaf, field_.info->dtype));
  }

  [[noreturn]] void refuse_whole(std::string_view fault) const { fail("Input {} {}.", quote(field_.name), fault); }
  [[noreturn]] void refuse(std::string_view fault) const {
    if (unit_.empty()) refuse_whole(fault);
    const int64_t row = field_.splits_place ? std::ranges::upper_bound(row_ends_, part_) - row_ends_.begin() : part_;
    refuse_whole(fmt::format("of {} {} {}", unit_, row, fault));
  }

  const Field& field_;
  std::string_view unit_;
  Values& inputs_;
  std::span<const int64_t> row_ends_;  // Of a ragged field, whose parts are the items of its rows.
  int64_t part_ = 0;
};

}  // namespace

void read_field_by_rows(const Field& field, Rows rows, Values& inputs) {
  FieldReader(field, "instance", inputs).read_rows(rows);
}

void read_field_as_column(const Field& field, const Json& column, Values& inputs) {
  FieldReader(field, "row", inputs).read_column(column);
}

}  // namespace reckon::serve
