#include "base/messages.h"
#include "reckon/gan/gan.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon::gan {

Tensor image_grid(const Tensor& images, int64_t rows, int64_t columns) {
  constexpr int64_t kLongestSide = 1024;
  if (images.shape().rank() != 4) {
    fail("image_grid needs images of shape [batch, height, width, channels], not {}.", images.shape());
  }
  if (rows < 1 || columns < 1 || rows > kLongestSide || columns > kLongestSide) {
    fail("image_grid needs from 1 to {} rows and columns, not {} and {}.", kLongestSide, rows, columns);
  }
  const int64_t count = rows * columns;
  const Tensor padded = pad(strided_slice(images, {Range{0, count}}), {{0, count}, {0, 0}, {0, 0}, {0, 0}});
  const Tensor height = dimension(images, 1), width = dimension(images, 2), channels = dimension(images, 3);
  const Tensor cells = reshape(slice(padded, 0, 0, count), {rows, columns, height, width, channels});
  return reshape(transpose(cells, {0, 2, 1, 3, 4}), {1, height * rows, width * columns, channels});
}

}  // namespace reckon::gan
