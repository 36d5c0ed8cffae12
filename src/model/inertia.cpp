#include "model/inertia.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "linalg/dense.hpp"
#include "physics/mechanism_attributes.hpp"

namespace galvo {
namespace {

/// A tensor that was typed with six digits may have an eigenvalue this far below zero.
constexpr double typed_rounding = 1e-5;

/// The principal moments of a uniform solid of unit mass.
Triple moments_of(BodyShape shape, const std::function<Expr(const char*)>& squared) {
  const auto round = [](Expr across, Expr along) { return Triple{{across, across, along}}; };
  switch (shape) {
    case BodyShape::Rod:
      return {{0 * squared("length"), squared("length") / 12, squared("length") / 12}};
    case BodyShape::Box:
      return {{(squared("width") + squared("height")) / 12,
               (squared("length") + squared("height")) / 12,
               (squared("length") + squared("width")) / 12}};
    case BodyShape::Disc: return round(squared("radius") / 4, squared("radius") / 2);
    case BodyShape::Ring: return round(squared("radius") / 2, squared("radius"));
    case BodyShape::Cylinder:
      return round(squared("radius") / 4 + squared("length") / 12, squared("radius") / 2);
    case BodyShape::Cone:
      return round(3 * squared("radius") / 20 + 3 * squared("length") / 80,
                   3 * squared("radius") / 10);
    default: return round(2 * squared("radius") / 5, 2 * squared("radius") / 5);
  }
}

void require_semidefinite(Bodies& bodies, PartId body) {
  if (!bodies.context.network.blanks.empty()) return;
  Eigen::Matrix3d tensor;
  for (std::size_t i = 0; i < 3; ++i) {
    for (std::size_t j = 0; j < 3; ++j) {
      const Expr entry = bodies.given(body, tensor_names[i][j]);
      tensor(i, j) = entry ? bodies.value_near_start(entry).value_or(0) : 0;
    }
  }
  const Eigen::VectorXd moments = symmetric_eigenpairs(tensor).values;
  if (moments[0] >= -typed_rounding * moments[2]) return;
  throw bodies.mistake(body, fmt::format("has a negative principal moment, {:.4g}", moments[0]),
                       "check its products of inertia; a list goes Ixx, Iyy, Izz, Ixy, Ixz, Iyz");
}

}  // namespace

void settle_inertia(Bodies& bodies, PartId body, std::optional<std::size_t> axis,
                    Attributes& attributes) {
  const ComponentType& type = *bodies.layout.types[body];
  const auto entry = [&](std::string_view name) -> Expr& { return attributes[type.find(name)]; };
  const auto has_any = [&](const ThreeNames& names) {
    return std::ranges::any_of(
        names, [&](std::string_view name) { return static_cast<bool>(entry(name)); });
  };
  if (has_any({"Ixy", "Ixz", "Iyz"})) require_semidefinite(bodies, body);
  const bool has_moments = has_any({"Ixx", "Iyy", "Izz"});
  if (entry("inertia")) {
    if (has_moments || !axis) {
      throw bodies.mistake(body,
                           has_moments ? "has both one 'inertia' and moments about its own axes"
                                       : "turns about more than one axis, but has one 'inertia'",
                           "list its three principal moments, as in inertia=\"2, 3, 4\"");
    }
    entry(tensor_names[*axis][*axis]) = std::exchange(entry("inertia"), {});
  } else if (const BodyShape shape = bodies.layout.skeleton.members.at(body).shape;
             !has_moments && shape != BodyShape::None && entry("mass")) {
    const Triple moments = moments_of(shape, [&](const char* size) {
      if (entry(size)) return square(entry(size));
      throw bodies.mistake(body, fmt::format("has no '{}', which its shape needs", size),
                           fmt::format("add {}=\"...\", or give its 'inertia'", size));
    });
    for (std::size_t k = 0; k < 3; ++k) {
      if (!moments[k].is(0)) entry(tensor_names[k][k]) = entry("mass") * moments[k];
    }
  }
  if (axis != 2) return;
  entry("inertia") = entry("Izz");
  for (const char* const unused : {"Ixx", "Iyy", "Izz", "Ixy"}) entry(unused) = {};
}

}  // namespace galvo
