#include "distribute/failure.h"

#include <algorithm>
#include <array>

#include "reckon/base/errors.h"

namespace reckon::distribute {
namespace {

struct ErrorClass {
  bool (*has)(const std::exception&);
  void (*raise)(const std::string&);
};

template <class... E>
constexpr std::array kClassesOf{
    ErrorClass{[](const std::exception& error) { return dynamic_cast<const E*>(&error) != nullptr; },
               [](const std::string& message) { throw E(message); }}...};

constexpr auto kErrorClasses = kClassesOf<InvalidArgument, NotFound, FailedPrecondition, OutOfRange, ResourceExhausted,
                                          Unimplemented, IoError, DataLoss, PeerLost, NanLossDuringTraining>;

}  // namespace

Failure Failure::of_current_exception(std::string_view prefix) {
  try {
    throw;
  } catch (const std::exception& error) {
    const auto found = std::ranges::find_if(kErrorClasses, [&](const ErrorClass& type) { return type.has(error); });
    return {static_cast<uint8_t>(found - kErrorClasses.begin()), std::string(prefix) + error.what()};
  } catch (...) {
    return {static_cast<uint8_t>(kErrorClasses.size()), std::string(prefix) + "An exception was thrown."};
  }
}

void Failure::raise() const {
  if (kind < kErrorClasses.size()) kErrorClasses.at(kind).raise(message);
  throw Error(message);
}

}  // namespace reckon::distribute
