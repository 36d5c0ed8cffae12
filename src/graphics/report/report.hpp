#pragma once

#include "convert/proof.hpp"
#include "galvo/picture.hpp"

namespace galvo {

/// `proof` is for the analogues and the bond graph.
[[nodiscard]] ReportResult report(const Model& model, const ReportOptions& options, Proof proof);

}  // namespace galvo
