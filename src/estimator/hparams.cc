#include "reckon/estimator/hparams.h"

#include "base/messages.h"

namespace reckon {

const HParams::Setting& HParams::find(const std::string& name) const {
  if (const auto found = settings_.find(name); found != settings_.end()) return found->second;
  fail<NotFound>("There is no parameter {}. {}", quote(name), suggest(name, keys_of(settings_)));
}

void HParams::refuse_type(const std::string& name) const {
  const std::string value = std::visit([](const auto& setting) { return fmt::format("{}", setting); }, find(name));
  fail("The parameter {} is {}, which the type asked for cannot hold.", quote(name), quote(value));
}

}  // namespace reckon
