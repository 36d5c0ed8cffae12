#pragma once

#include <string>
#include <vector>

#include "galvo/kinematics.hpp"
#include "symbolic/polynomial.hpp"
#include "symbolic/symbol_table.hpp"

namespace galvo::symbolic {

/// How a point of a mechanism moves with the independent coordinates.
struct PointJacobian {
  PartId body = absent;
  std::vector<Sym> place;  ///< Its x, y and z, and its angle if it turns only about z.
  std::vector<Sym> coordinates;
  std::vector<std::pair<Sym, Sym>> followers;  ///< Each of the others, with its rate.
  std::vector<std::string> rows;  ///< Those of vx, vy, vz, wx, wy and wz that are not zero.
  Matrix matrix;
};

/// Which coordinates are independent is decided at the starting pose. @throws InputError
[[nodiscard]] PointJacobian point_jacobian(SymbolTable& symbol_table,
                                           const JacobianOptions& options);

}  // namespace galvo::symbolic
