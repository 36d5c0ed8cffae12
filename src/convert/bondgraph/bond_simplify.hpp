#pragma once

#include <set>

#include "convert/bondgraph/bond_structure.hpp"

namespace galvo::conversion {

/// Prepares a network for a plain bond graph. A constraint whose ratios are constant loses the
/// source of its reaction, so that it is junction structure alone. Returns the transformers that
/// only stand for a bond: they were added with a ratio of 1 or -1, and no formula reads them any
/// more.
[[nodiscard]] std::set<std::size_t> find_plain_links(GeneralisedNetwork& generalised);

/// Applies the usual rules. Those `links` and each junction with two bonds become a bond, and
/// junctions of one kind that then meet become one. The bonds on the way from the first source
/// point away from it. The links leave the network too, whose nodes then no longer join all its
/// ports.
///
/// A junction with two bonds stays if a law reads its displacement, which is a third bond that
/// carries a signal; or if neither bond can be turned round, as between a mass and a spring.
void simplify(GeneralisedNetwork& generalised, const std::set<std::size_t>& links,
              BondStructure& structure);

}  // namespace galvo::conversion
