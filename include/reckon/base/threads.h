#pragma once

namespace reckon {

/// Sets how many threads Reckon computes on, the calling one included; 0, the default, is one per core that the
/// process may use. Results do not depend on it. Call it while nothing is training or predicting.
void set_num_threads(int threads);

int num_threads();

}  // namespace reckon
