// Sums of products over labelled axes. One op serves them all, and is its own gradient: it arranges two operands as
// batches of matrices, multiplies those, and adds the products into the result. An axis under "..." has a digit for its
// label, and only those axes broadcast.
#include "ops/einsum.h"

#include <cctype>
#include <optional>
#include <utility>

#include "base/thread_pool.h"
#include "ops/elementwise.h"
#include "ops/families.h"
#include "ops/sizes.h"

namespace reckon {
namespace {

constexpr int64_t kWorkPerTask = 1 << 18;  // Multiply-adds.
constexpr std::string_view kDots = "...";
constexpr std::string_view kDigits = "76543210";  // Counted from the right, which is how axes broadcast.

bool has(std::string_view labels, char label) { return labels.find(label) != std::string_view::npos; }

// Of a, b and the result.
struct Labels : AttrObject {
  std::array<std::string, 3> of;
  // The product is [batch, rows, inner] · [batch, inner, columns].
  std::string batch, rows, inner, columns;

  explicit Labels(const Attrs& attrs)
      : of{attrs.get<std::string>("a"), attrs.get<std::string>("b"), attrs.get<std::string>("result")} {
    const auto& [a, b, out] = of;
    const std::string all = a + b + out;
    std::string seen;
    for (const char label : all) {
      if (has(seen, label)) continue;
      seen += label;
      (!has(out, label) ? inner : !has(b, label) ? rows : has(a, label) ? batch : columns) += label;
    }
    if (batch.size() + std::max({(rows + inner).size(), (inner + columns).size(), (rows + columns).size()}) >
        Shape::kMaxRank) {
      fail("{} needs a tensor of over {} axes. Merge some with reshape().", quote(attrs.get<std::string>("equation")),
           Shape::kMaxRank);
    }
  }
};

class LabelSizes {
 public:
  // A gradient has a third input, which has its result's shape.
  template <class ShapeOf>
  LabelSizes(const Node& node, const ShapeOf& shape_of) {
    const auto& labels = node.attrs.object<Labels>(kPrepared);
    sizes_.fill(kUnseen);
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      expect_rank(node, shape_of(i), static_cast<int>(labels.of[i].size()));
      for (int axis = 0; axis < std::ssize(labels.of[i]); ++axis) {
        const char label = labels.of[i][axis];
        int64_t& known = sizes_[static_cast<unsigned char>(label)];
        const int64_t size = shape_of(i)[axis];
        if (has(kDigits, label) && known != kUnseen && (known == 1 || size == 1)) {
          known *= size;
        } else if (known == size || std::min(known, size) < 0) {
          known = std::max(known, size);
        } else {
          node.reject("the shapes {} and {} do not multiply as {}: the sizes {} and {} differ.", shape_of(0),
                      shape_of(1), node.attrs.get<std::string>("equation"), known, size);
        }
      }
    }
  }

  [[nodiscard]] Shape shape(std::string_view labels) const {
    Shape result;
    for (const char label : labels) result.push_back(sizes_[static_cast<unsigned char>(label)]);
    return result;
  }

 private:
  static constexpr int64_t kUnseen = -2;
  std::array<int64_t, 256> sizes_{};
};

// A tensor with these labels, walked in another order of them. A label that it lacks repeats it, and one that it has
// twice takes its diagonal.
StridedView view_in(std::string_view order, std::string_view labels, const Shape& shape) {
  const StridedView own = StridedView::of(shape);
  StridedView view;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] != 1) view.steps[order.find(labels[axis])] += own.steps[axis];
  }
  return view;
}

// A tensor as a batch of matrices, whose rows and columns each stand for a group of its axes.
struct Matrices {
  Shape batch;
  StridedView view;  // Over the batch's axes, and then those of the two groups.
  int64_t rows = 0;
  int64_t cols = 0;
  int64_t stride = 0;
  bool transposed = false;

  // Nothing if its elements do not lie as a product needs them.
  static std::optional<Matrices> of(const Shape& shape, std::string_view labels, const LabelSizes& sizes,
                                    const std::string& batch, const std::string& first, const std::string& second) {
    if (shape.num_elements() == 0) return std::nullopt;
    const Shape high = sizes.shape(first), wide = sizes.shape(second);
    Matrices x{sizes.shape(batch), view_in(batch + first + second, labels, shape), high.num_elements(),
               wide.num_elements()};
    const auto steps = std::span(x.view.steps).subspan(batch.size());
    const int64_t down = joint_step(high, steps), across = joint_step(wide, steps.subspan(first.size()));
    if (down == 0 || across == 0 || (down > 1 && across > 1)) return std::nullopt;
    x.transposed = across > 1;
    x.stride = x.transposed ? across : x.rows > 1 ? down : x.cols;
    return x;
  }

  // The same, of a tensor that has just these axes.
  static Matrices packed(const LabelSizes& sizes, const std::string& batch, const std::string& first,
                         const std::string& second) {
    const int64_t cols = sizes.shape(second).num_elements();
    return {sizes.shape(batch), StridedView::of(sizes.shape(batch + first + second)), sizes.shape(first).num_elements(),
            cols, cols};
  }

  // The step of several axes that are walked as one, or 0 if they cannot be.
  static int64_t joint_step(const Shape& group, std::span<const int64_t> steps) {
    int64_t step = 1, count = 1;
    for (int axis = group.rank() - 1; axis >= 0; count *= group[axis--]) {
      if (group[axis] == 1) continue;
      if (count == 1) step = steps[axis];
      if (steps[axis] != step * count) return 0;
    }
    return step;
  }

  template <class T>
  [[nodiscard]] kernels::MatrixView<T> at(std::span<T> elements, int64_t index) const {
    T* data = elements.data();
    for (int axis = batch.rank() - 1; axis >= 0; index /= batch[axis--]) data += index % batch[axis] * view.steps[axis];
    return {data, transposed ? cols : rows, transposed ? rows : cols, stride};
  }
};

void contract(KernelArgs& args) {
  const auto& labels = args.attrs().object<Labels>(kPrepared);
  const LabelSizes sizes(args.node(), [&](size_t i) -> const Shape& { return args.input(i).shape(); });
  Value& out = args.output(0, args.num_inputs() > 2 ? args.input(2).shape() : sizes.shape(labels.of[2]));
  auto& copies = args.scratch<std::array<Value, 3>>();
  const auto operand = [&](size_t i, const std::string& first, const std::string& second) {
    const Value& x = args.input(i);
    if (const auto own = Matrices::of(x.shape(), labels.of[i], sizes, labels.batch, first, second)) {
      return std::pair(&x, *own);
    }
    const std::string order = labels.batch + first + second;
    copies[i].reset(x.dtype(), sizes.shape(order));
    read_view(x, view_in(order, labels.of[i], x.shape()), copies[i]);
    return std::pair(&std::as_const(copies[i]), Matrices::packed(sizes, labels.batch, first, second));
  };
  const auto [x, a] = operand(0, labels.rows, labels.inner);
  const auto [y, b] = operand(1, labels.inner, labels.columns);

  const std::string order = labels.batch + labels.rows + labels.columns;
  const auto in_place = order.size() == labels.of[2].size() && sizes.shape(labels.of[2]) == out.shape()
                            ? Matrices::of(out.shape(), labels.of[2], sizes, labels.batch, labels.rows, labels.columns)
                            : std::nullopt;
  if (!in_place) copies[2].reset(out.dtype(), sizes.shape(order));
  Value& products = in_place ? out : copies[2];
  const Matrices c = in_place ? *in_place : Matrices::packed(sizes, labels.batch, labels.rows, labels.columns);

  const int64_t batch = c.batch.num_elements(), per_task = 1 + kWorkPerTask / (1 + a.rows * a.cols * b.cols);
  Floats::visit(out.dtype(), [&]<class T>(T) {
    const auto task = [&](int64_t index) {
      for (int64_t i = index * per_task; i < std::min(batch, (index + 1) * per_task); ++i) {
        const auto left = a.at(x->data<T>(), i), right = b.at(y->data<T>(), i);
        const auto product = c.at(products.mutable_data<T>(), i);
        c.transposed ? multiply_views<T>(right, left, {!b.transposed, !a.transposed}, product)
                     : multiply_views<T>(left, right, {a.transposed, b.transposed}, product);
      }
    };
    // A single product spreads over the pool by itself.
    batch <= per_task ? task(0) : parallel_for((batch + per_task - 1) / per_task, task);
  });
  if (!in_place) sum_into_view(products, view_in(order, labels.of[2], out.shape()), out);
}

Tensor make_contraction(const OpDef& op, Tensors inputs, const std::array<std::string, 3>& labels,
                        std::string_view equation) {
  return make_op(op, std::move(inputs),
                 {{"a", labels[0]}, {"b", labels[1]}, {"result", labels[2]}, {"equation", std::string(equation)}});
}

OpDef contraction_op(std::string_view name) {
  const auto infer = [](const Node& node) {
    expect_float(node, 0);
    expect_same_dtype(node, 0, 1);
    const LabelSizes sizes(node, [&](size_t i) -> const Shape& { return node.shape(i); });
    const bool is_gradient = node.inputs.size() > 2;
    return Types{
        {node.dtype(0), is_gradient ? node.shape(2) : sizes.shape(node.attrs.object<Labels>(kPrepared).of[2])}};
  };
  const auto gradient = [](const GradArgs& args) {
    const auto& [a, b, out] = args.attrs().object<Labels>(kPrepared).of;
    const auto& equation = args.attrs().get<std::string>("equation");
    const Tensor &x = args.input(0), &y = args.input(1), &g = args.upstream();
    return Tensors{args.needs(0) ? make_contraction(*args.node().op, {g, y, x}, {out, b, a}, equation) : Tensor(),
                   args.needs(1) ? make_contraction(*args.node().op, {x, g, y}, {a, out, b}, equation) : Tensor()};
  };
  return {.name = name, .prepare = prepare_as<Labels>, .infer = infer, .kernel = contract, .gradient = gradient};
}

const OpDef kEinsum = contraction_op("Einsum");
const OpDef kBatchMatMul = contraction_op("BatchMatMul");
const OpDef kTensordot = contraction_op("Tensordot");

// A term's labels, with `spare` axes for its "...", if it has one.
std::string spell_out(std::string_view equation, std::string term, int spare) {
  const size_t dots = term.find(kDots);
  if (dots != std::string::npos) term.erase(dots, kDots.size());
  if (!std::ranges::all_of(term, [](unsigned char c) { return c < 128 && std::isalpha(c); })) {
    fail("einsum: each term of {} must be letters, with \"...\" once at most.", quote(equation));
  }
  if (dots != std::string::npos) {
    term.insert(dots, kDigits.substr(kDigits.size() - std::clamp(spare, 0, Shape::kMaxRank)));
  }
  return term;
}

// The labels of each operand, and then those of the result.
std::vector<std::string> parse_equation(std::string_view op, std::string_view equation, const Tensors& operands) {
  std::string text(equation);
  std::erase(text, ' ');
  const size_t arrow = std::min(text.find("->"), text.size());
  if (std::count(text.data(), text.data() + arrow, ',') + 1 != std::ssize(operands)) {
    fail("{}: {} does not have a term for each of {} operands.", op, quote(equation), operands.size());
  }
  std::vector<std::string> terms;
  std::string all;
  int most_spare = 0;
  for (size_t first = 0; const Tensor& operand : operands) {
    const std::string term = text.substr(first, std::min(text.find(',', first), arrow) - first);
    first += term.size() + 1;
    const int spare = known_rank(op, operand) - static_cast<int>(spell_out(equation, term, 0).size());
    all += terms.emplace_back(spell_out(equation, term, spare));
    if (std::ssize(terms.back()) != operand.shape().rank()) {
      fail("{}: the term {} of {} does not fit shape {}.", op, quote(term), quote(equation), operand.shape());
    }
    most_spare = std::max(most_spare, spare);
  }

  std::string result = arrow < text.size() ? text.substr(arrow + 2) : std::string(kDots);
  for (char label = 'A'; arrow == text.size() && label <= 'z'; ++label) {
    if (std::ranges::count(all, label) == 1) result += label;
  }
  if (most_spare > 0 && result.find(kDots) == std::string::npos) {
    fail("{}: the result of {} needs a \"...\".", op, quote(equation));
  }
  result = spell_out(equation, result, most_spare);
  for (const char label : result) {
    if (!has(all, label)) {
      fail("{}: the result of {} has the label {}, which no operand has.", op, quote(equation), label);
    }
  }
  terms.push_back(result);
  return terms;
}

Tensor contract_all(const OpDef& op, std::string_view equation, Tensors operands) {
  std::vector<std::string> terms = parse_equation(op.name, equation, operands);
  if (operands.size() == 1) {
    operands.push_back(adapt_literal(1, operands[0].dtype()));
    terms.emplace(terms.begin() + 1);
  }
  Tensor product = operands[0];
  std::string labels = terms[0];
  for (size_t i = 1; i + 1 < operands.size(); ++i) {
    std::string kept;
    for (const char label : labels + terms[i]) {
      const auto needs_it = [&](const std::string& later) { return has(later, label); };
      if (!has(kept, label) && std::ranges::any_of(std::span(terms).subspan(i + 1), needs_it)) kept += label;
    }
    product = make_contraction(op, {product, operands[i]}, {labels, terms[i], kept}, equation);
    labels = kept;
  }
  return make_contraction(op, {product, operands.back()}, {labels, terms[operands.size() - 1], terms.back()}, equation);
}

}  // namespace

Tensor einsum(std::string_view equation, const Tensors& operands) { return contract_all(kEinsum, equation, operands); }

Tensor batch_matmul(const Tensor& a, const Tensor& b, const MatMulOptions& options) {
  const char *left = options.transpose_a ? "ki" : "ik", *right = options.transpose_b ? "jk" : "kj";
  return contract_all(kBatchMatMul, fmt::format("...{},...{}->...ij", left, right), {a, b});
}

Tensor tensordot(const Tensor& a, const Tensor& b, const Axes& a_axes, const Axes& b_axes) {
  if (a_axes.size() != b_axes.size()) fail("tensordot: {} axes do not pair with {}.", a_axes.size(), b_axes.size());
  // Without an arrow, the result has the labels that appear once, in alphabetical order.
  std::string left("abcdefgh", known_rank("tensordot", a)), right("ijklmnop", known_rank("tensordot", b));
  for (size_t i = 0; i < a_axes.size(); ++i) {
    const char shared = left[static_axis("tensordot", a, a_axes[i])];
    char& partner = right[static_axis("tensordot", b, b_axes[i])];
    if (has(right, shared) || has(left, partner)) {
      fail("tensordot: axis {} or {} is named twice.", a_axes[i], b_axes[i]);
    }
    partner = shared;
  }
  return contract_all(kTensordot, left + "," + right, {a, b});
}

Tensor tensordot(const Tensor& a, const Tensor& b, int64_t count) {
  if (count < 0 || count > Shape::kMaxRank) fail("tensordot cannot sum over {} axes.", count);
  Axes last, first;
  for (int64_t i = 0; i < count; ++i) {
    last.push_back(i - count);
    first.push_back(i);
  }
  return tensordot(a, b, last, first);
}

OpList einsum_ops() { return {&kEinsum, &kBatchMatMul, &kTensordot}; }

}  // namespace reckon
