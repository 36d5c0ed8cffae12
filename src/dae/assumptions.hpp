#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "dae/sparse_map.hpp"

namespace galvo {

/// What a model's equations take for granted, as that a load has not reached its pulley. Beyond
/// that they may still have a solution, but it is no motion of the thing that they describe.
struct Assumptions {
  struct Entry {
    std::uint32_t part = 0;
    std::string failure;  ///< What has happened when it fails: "cord 'C' runs out".
    std::string help;
  };
  std::vector<Entry> entries;
  SparseMap margins;  ///< Row k + 1 is negative where entry k has failed.
};

}  // namespace galvo
