#include "reckon/data/transformations.h"

#include "data/reading.h"
#include "reckon/data/session_iterator.h"
#include "support/errors.h"

namespace reckon {
namespace {

using testing::ElementsAre;
using enum DType;

Dataset running_sums(const Dataset& numbers) {
  return scan(numbers, int64_t{0}, [](const Tensor& sum, const Tensor& x) { return std::pair(sum + x, sum + x); });
}

Dataset pairs_by_parity(const Dataset& numbers) {
  return group_by_window(
      numbers, [](const Tensor& x) { return floor_mod(x, 2); },
      [](const Tensor&, const Dataset& window) { return window.batch(2); }, [](const Tensor&) { return Tensor(2); });
}

Dataset below_three(const Dataset& numbers) {
  return take_while(numbers, [](const Tensor& x) { return less(x, 3); });
}

Dataset taking_turns(bool stops) {
  return choose_from_datasets({Dataset::range(1), Dataset::range(5, 8)}, Dataset::range(2).repeat(), {stops});
}

TEST(Transformations, GiveTheirElements) {
  EXPECT_THAT(all_numbers(running_sums(Dataset::range(4))), ElementsAre(0, 1, 3, 6));
  EXPECT_THAT(all_numbers(below_three(Dataset::range(5).repeat())), ElementsAre(0, 1, 2));
  EXPECT_THAT(all_numbers(pairs_by_parity(Dataset::range(5))), ElementsAre(0, 2, 1, 3, 4));
  EXPECT_THAT(all_numbers(sliding_window_batch(Dataset::range(5), 3, {.shift = 2})), ElementsAre(0, 1, 2, 2, 3, 4, 4));
  EXPECT_THAT(all_numbers(taking_turns(true)), ElementsAre(0, 5));
  EXPECT_THAT(all_numbers(taking_turns(false)), ElementsAre(0, 5, 6, 7));
  EXPECT_EQ(last_element(Dataset::range(4)).tensor().item<int64_t>(), 3);
  EXPECT_TRUE(throws([] { get_single_element(Dataset::range(2)); }, {"more than one"}));
}

TEST(Transformations, ResumeExactly) {
  const Dataset numbers = Dataset::range(7).shuffle(3);
  for (const Dataset& dataset : {running_sums(numbers), below_three(Dataset::range(7)), pairs_by_parity(numbers),
                                 sliding_window_batch(numbers, 3, {.stride = 2}), taking_turns(false)}) {
    expect_exact_resumes(dataset.repeat(2));
  }
}

TEST(Transformations, IgnoreErrorsGoesOnAfterEachKindOfStage) {
  const auto no_ones_or_twos = [](const Tensor& x) {
    if (x.item<int>() == 1 || x.item<int>() == 2) throw InvalidArgument("Bad.");
    return x;
  };
  for (const int64_t calls : {1, 2}) {
    const Dataset failing = Dataset::range(4).host_map(no_ones_or_twos, tensor_spec({}, kInt64), {calls});
    for (const Dataset& dataset : {failing, failing.prefetch(2), failing.shuffle(1)}) {
      EXPECT_THAT(all_numbers(ignore_errors(dataset)), ElementsAre(0, 3));
    }
  }
}

TEST(Transformations, AQuotedLineBreakStaysInItsRecord) {
  const Dataset lines = Dataset::from_tensor_slices(constant<std::string>({"1,\"a", "", "b\"", "2,c"}));
  EXPECT_THAT(get_single_element(join_quoted_lines(lines).batch(9)).tensor().to_vector<std::string>(),
              ElementsAre("1,\"a\n\nb\"", "2,c"));
}

TEST(SessionIterator, StartsAgainOnWhatIsFed) {
  const Graph graph;
  const Graph::Scope building(graph);
  const LateArguments late;
  const Tensor stop = placeholder(kInt64, {}), size = placeholder(kInt64, {});
  const Dataset batches = with_count(size, [rows = Dataset::range(stop)](int64_t n) { return rows.batch(n); });
  const auto iterator = SessionIterator::from_structure(batches.element_spec());
  const Tensor start = iterator.make_initializer(batches), batch = iterator.get_next();
  EXPECT_TRUE(throws([&] { SessionIterator::one_shot(batches); }, {"one-shot", "initializer"}));

  Session session;
  EXPECT_TRUE(throws<FailedPrecondition>([&] { session.run(batch); }, {"initializer"}));
  session.run(start, {{stop, 5}, {size, 2}});
  EXPECT_THAT(session.run(batch).tensor().to_vector<int64_t>(), ElementsAre(0, 1));
  session.run(start, {{stop, 3}, {size, 4}});
  EXPECT_THAT(session.run(batch).tensor().to_vector<int64_t>(), ElementsAre(0, 1, 2));
  EXPECT_THROW(session.run(batch), OutOfRange);
}

}  // namespace
}  // namespace reckon
