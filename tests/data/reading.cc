#include "data/reading.h"

#include <algorithm>

#include "graph/graph_state.h"
#include "runtime/runner.h"

namespace reckon {
namespace {

void append_numbers(const Nest& element, std::vector<int64_t>& numbers) {
  for (const Tensor& tensor : element.flatten()) std::ranges::copy(ints(tensor), std::back_inserter(numbers));
}

}  // namespace

std::vector<int64_t> all_numbers(const Dataset& dataset) {
  std::vector<int64_t> numbers;
  for (const Nest& element : dataset) append_numbers(element, numbers);
  return numbers;
}

std::vector<std::string> all_printed(const Dataset& dataset) {
  std::vector<std::string> texts;
  for (const Nest& element : dataset) texts.push_back(testing::PrintToString(element));
  return texts;
}

Reader::Reader(const Dataset& dataset, const SessionOptions& options) : session_(graph_, options) {
  const Graph::Scope building(graph_);
  next_ = dataset.get_next();
}

ReadAhead& Reader::stream() { return session_.runner().store().get<ReadAhead>(graph_.state().resources[0]); }

std::vector<int64_t> Reader::read(int64_t elements) {
  std::vector<int64_t> numbers;
  for (; elements > 0 && stream().has_next(); --elements) append_numbers(session_.run(next_), numbers);
  return numbers;
}

size_t expect_exact_resumes(const Dataset& dataset) {
  Reader whole(dataset);
  std::vector<std::pair<Position, int64_t>> stops;
  std::vector<int64_t> expected;
  do {
    stops.emplace_back(whole.stream().position(), expected.size());
    std::ranges::copy(whole.read(1), std::back_inserter(expected));
  } while (std::ssize(expected) > stops.back().second);
  EXPECT_GT(stops.size(), 2);

  size_t longest = 0;
  for (const auto& [position, done] : stops) {
    Reader resumed(dataset);
    EXPECT_TRUE(resumed.stream().resume(position, Resume::kIfSame));
    EXPECT_EQ(resumed.read(), std::vector(expected.begin() + done, expected.end())) << "after " << done;
    if (testing::Test::HasFailure()) break;
    longest = std::max(longest, position.size());
  }
  return longest;
}

}  // namespace reckon
