#include "galvo/version.hpp"

namespace galvo {

std::string_view version() noexcept { return GALVO_VERSION; }

}  // namespace galvo
