#pragma once

#include <optional>

#include "reckon/device/devices.h"

namespace reckon {

/// The devices that one session's nodes and variables get for the ones that they ask for.
class DeviceChoice {
 public:
  /// Throws if `usual`, or without one the device that RECKON_DEVICE names, is not there.
  DeviceChoice(const std::optional<Device>& usual, const SessionConfig& config);

  /// For a DeviceScope, or for none. Every CPU is `Device()`. A GPU has its memory options from here on.
  [[nodiscard]] Device of(const std::optional<Device>& asked) const;

  [[nodiscard]] bool logs() const { return config_.log_device_placement; }

 private:
  Device usual_;
  SessionConfig config_;
};

}  // namespace reckon
