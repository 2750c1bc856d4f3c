#pragma once

#include "distribute/carrier.h"

namespace reckon::distribute {

std::unique_ptr<Listener> make_listener(const std::vector<std::string>& addresses, const Security& security,
                                        Handler handler);
std::unique_ptr<Channel> make_channel(const std::string& address, const Security& security);

}  // namespace reckon::distribute
