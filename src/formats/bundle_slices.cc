#include "formats/bundle_slices.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

namespace reckon {
namespace {

int64_t length_of(const TensorSlice& slice, const Shape& whole, int axis) {
  return slice[axis].length.value_or(whole[axis]);
}

// TF's OrderedCode for a number that is not negative: n big-endian bytes, of which the first n bits are ones.
void append_ordered(std::string& key, uint64_t number) {
  const int size = std::bit_width(number) / 7 + 1;
  for (int i = 0; i < size; ++i) {
    const int shift = 8 * (size - 1 - i), ones = std::clamp(size - 8 * i, 0, 8);
    key += static_cast<char>((shift < 64 ? number >> shift : 0) | (0xff00U >> ones));
  }
}

bool slices_overlap(const TensorSlice& a, const TensorSlice& b, const Shape& whole) {
  for (int axis = 0; axis < whole.rank(); ++axis) {
    const int64_t end = std::min(a[axis].start + length_of(a, whole, axis), b[axis].start + length_of(b, whole, axis));
    if (std::max(a[axis].start, b[axis].start) >= end) return false;
  }
  return true;
}

// Visits, in order, each run of the slice's elements that lie side by side in the whole too.
void for_each_run(const TensorSlice& slice, const Shape& whole,
                  FunctionRef<void(int64_t in_whole, int64_t in_slice, int64_t count)> visit) {
  const Shape shape = *slice_shape(slice, whole);
  int last_cut = std::max(whole.rank() - 1, 0);
  while (last_cut > 0 && shape[last_cut] == whole[last_cut]) --last_cut;
  const int64_t count = shape.slice(last_cut).num_elements(), size = shape.num_elements();
  for (int64_t in_slice = 0; in_slice < size; in_slice += count) {
    int64_t in_whole = 0, stride = 1, rest = in_slice;
    for (int axis = whole.rank() - 1; axis >= 0; --axis) {
      in_whole += (slice[axis].start + rest % shape[axis]) * stride;
      rest /= shape[axis];
      stride *= whole[axis];
    }
    visit(in_whole, in_slice, count);
  }
}

// A Value takes its strings only in order.
Value join_string_slices(const Shape& shape, std::span<const TensorSlice> slices, FunctionRef<Value(size_t)> read) {
  Values parts(slices.size());
  std::vector<std::string_view> elements(shape.num_elements());
  for (size_t i = 0; i < slices.size(); ++i) {
    parts[i] = read(i);
    for_each_run(slices[i], shape, [&](int64_t in_whole, int64_t in_slice, int64_t count) {
      for (int64_t j = 0; j < count; ++j) elements[in_whole + j] = parts[i].string(in_slice + j);
    });
  }
  Value whole(DType::kString, shape);
  for (const std::string_view element : elements) whole.append_string(element);
  return whole;
}

}  // namespace

std::string format_slice(const TensorSlice& slice) {
  std::vector<std::string> extents;
  for (const auto& [start, length] : slice) {
    extents.push_back(length ? fmt::format("{}:{}", start, static_cast<uint64_t>(start) + *length) : ":");
  }
  return fmt::format("[{}]", fmt::join(extents, ", "));
}

std::string slice_key(std::string_view name, const TensorSlice& slice) {
  std::string key(1, '\0');
  for (const char c : name) {
    key += c;
    if (c == '\0' || c == '\xff') key += static_cast<char>(~c);
  }
  key += {'\0', '\1', static_cast<char>(!slice.empty())};
  if (!slice.empty()) key += static_cast<char>(slice.size());
  for (const auto& [start, length] : slice) {
    append_ordered(key, start);
    if (length) {
      append_ordered(key, *length);
    } else {
      key += '\x7f';
    }
  }
  return key;
}

std::optional<Shape> slice_shape(const TensorSlice& slice, const Shape& whole) {
  if (std::ssize(slice) != whole.rank()) return std::nullopt;
  Shape shape;
  for (int axis = 0; axis < whole.rank(); ++axis) {
    const int64_t start = slice[axis].start, length = length_of(slice, whole, axis);
    if (start < 0 || length < 0 || length > whole[axis] - start) return std::nullopt;
    shape.push_back(length);
  }
  return shape;
}

std::string find_gap_or_overlap(std::span<const TensorSlice> slices, const Shape& whole) {
  int64_t covered = 0;
  for (size_t i = 0; i < slices.size(); ++i) {
    for (const TensorSlice& earlier : slices.first(i)) {
      if (!slices_overlap(earlier, slices[i], whole)) continue;
      return fmt::format("overlap: {} and {}", format_slice(earlier), format_slice(slices[i]));
    }
    covered += slice_shape(slices[i], whole)->num_elements();
  }
  if (covered == whole.num_elements()) return "";
  return fmt::format("leave a gap: they hold {} of its {} elements", covered, whole.num_elements());
}

Value cut_slice(const Value& whole, const TensorSlice& slice) {
  Value part(whole.dtype(), slice_shape(slice, whole.shape()).value());
  for_each_run(slice, whole.shape(), [&](int64_t in_whole, int64_t in_slice, int64_t count) {
    part.copy_elements(in_slice, whole, in_whole, count);
  });
  return part;
}

Value join_slices(DType dtype, const Shape& shape, std::span<const TensorSlice> slices,
                  FunctionRef<Value(size_t)> read) {
  if (dtype == DType::kString) return join_string_slices(shape, slices, read);
  Value whole(dtype, shape);
  for (size_t i = 0; i < slices.size(); ++i) {
    const Value part = read(i);
    for_each_run(slices[i], shape, [&](int64_t in_whole, int64_t in_slice, int64_t count) {
      whole.copy_elements(in_whole, part, in_slice, count);
    });
  }
  return whole;
}

}  // namespace reckon
