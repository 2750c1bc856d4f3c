// A learning rate, or a schedule of them.

#include "job/arguments.h"
#include "job/keywords.h"
#include "reckon/nn/schedules.h"

namespace reckon::job {
namespace {

int64_t take_decay_steps(Arguments& arguments) { return arguments.take("decay_steps").integer(1); }

Schedule take_cosine_decay(Arguments& arguments, double rate) {
  CosineDecayOptions options;
  arguments.take("alpha", options.alpha);
  return cosine_decay(rate, take_decay_steps(arguments), options);
}

Schedule take_cosine_decay_restarts(Arguments& arguments, double rate) {
  CosineDecayRestartsOptions options;
  arguments.take("t_mul", options.t_mul);
  arguments.take("m_mul", options.m_mul);
  arguments.take("alpha", options.alpha);
  return cosine_decay_restarts(rate, arguments.take("first_decay_steps").integer(1), options);
}

Schedule take_polynomial_decay(Arguments& arguments, double rate) {
  PolynomialDecayOptions options;
  arguments.take("end_learning_rate", options.end_learning_rate);
  arguments.take("power", options.power);
  arguments.take("cycle", options.cycle);
  return polynomial_decay(rate, take_decay_steps(arguments), options);
}

template <auto decay>
Schedule take_decay_by_rate(Arguments& arguments, double rate) {
  StaircaseOptions options;
  arguments.take("staircase", options.staircase);
  const int64_t steps = take_decay_steps(arguments);
  return decay(rate, steps, arguments.take("decay_rate").number(), options);
}

const Choices<Schedule (*)(Arguments&, double)> kSchedules = {
    {"cosine_decay", take_cosine_decay},
    {"cosine_decay_restarts", take_cosine_decay_restarts},
    {"exponential_decay", take_decay_by_rate<exponential_decay>},
    {"inverse_time_decay", take_decay_by_rate<inverse_time_decay>},
    {"polynomial_decay", take_polynomial_decay}};

}  // namespace

LearningRate read_learning_rate(const Setting& setting) {
  if (!setting.is_map()) return setting.number();
  Arguments arguments(setting);
  const auto take = arguments.type().choose(kSchedules).second;
  const double rate = arguments.take("initial_learning_rate").number();
  const Schedule schedule = setting.blame([&] { return take(arguments, rate); });
  arguments.refuse_others();
  return schedule;
}

}  // namespace reckon::job
