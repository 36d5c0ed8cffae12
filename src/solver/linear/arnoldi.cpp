#include "solver/linear/arnoldi.hpp"

#include <algorithm>
#include <deque>
#include <numbers>

#include "linalg/dense.hpp"

namespace galvo {
namespace {

using Complex = std::complex<double>;

/// A pole at half the distance of the others gains a factor of 2 or more with each vector.
constexpr Eigen::Index krylov_vectors = 24;
/// The residual, over the eigenvalue, of one that has converged.
constexpr double converged = 1e-6;
/// The least and the greatest move of the shift, as parts of its size.
constexpr double least_move = 0.1;
constexpr double greatest_move = 0.7;
/// A real part below this share of a pole is rounding.
constexpr double lossless = 1e-13;
/// A pole at this share of the distance of the nearest that has not converged stands out from those
/// by a factor of 200 or more, and so is not missed.
constexpr double trusted_reach = 0.8;
/// A cell below this share of its distance from the origin holds nothing that counts as growth.
constexpr double least_cell = 5e-7;
/// Unknowns times shifts, beyond the first cells. It takes some seconds.
constexpr std::size_t most_refinement = 2'000'000;

/// Adds the poles that converge about one shift. Returns the distance to the nearest that has not.
double add_poles_near(SmallSignal& model, Complex shift, std::vector<Complex>& poles) {
  if (!model.factor(shift)) return 0;
  std::vector<Complex> x(model.size());
  Dither dither;
  for (std::size_t k = 1; k < x.size(); ++k) x[k] = dither();
  // Two steps rid the start of the motions that the algebraic equations forbid.
  x = model.inverse_step(model.inverse_step(x));

  const Eigen::Index n = std::ssize(x);
  Eigen::MatrixXcd basis(n, krylov_vectors);
  Eigen::MatrixXcd hessenberg = Eigen::MatrixXcd::Zero(krylov_vectors + 1, krylov_vectors);
  const auto vector = [&] { return Eigen::Map<Eigen::VectorXcd>(x.data(), n); };
  Eigen::Index m = 0;
  for (double norm = vector().norm(); m < krylov_vectors && std::isnormal(norm); ++m) {
    basis.col(m) = vector() /= norm;
    x = model.inverse_step(x);
    for (Eigen::Index k = 0; k <= m; ++k) {
      hessenberg(k, m) = basis.col(k).dot(vector());
      vector() -= hessenberg(k, m) * basis.col(k);
    }
    hessenberg(m + 1, m) = norm = vector().norm();
  }
  if (m == 0 || !hessenberg.allFinite()) return HUGE_VAL;

  const auto ritz = hessenberg_eigenpairs(hessenberg.topLeftCorner(m, m));
  double unknown = HUGE_VAL;
  for (Eigen::Index k = 0; k < m; ++k) {
    const Complex value = ritz.values[k];
    if (std::abs(hessenberg(m, m - 1) * ritz.vectors(m - 1, k)) >= converged * std::abs(value)) {
      unknown = std::min(unknown, 1 / std::abs(value));
    } else if (Complex pole = shift - 1.0 / value;
               std::abs(pole - shift) < greatest_move * std::abs(shift)) {
      if (std::abs(pole.real()) < lossless * std::abs(pole)) pole.real(0);
      poles.push_back(pole);
    }
  }
  return unknown;
}

/// A part of the plane of log(s), whose sides are `size` times those of the first cells: an octave,
/// and an eighth of a turn. The disc about one of those stays within `greatest_move`.
struct Cell {
  Complex middle;
  double size = 1;

  [[nodiscard]] Complex corner(double outward, double upward) const {
    return middle + size * Complex(outward * std::numbers::ln2 / 2, upward * std::numbers::pi / 8);
  }
  [[nodiscard]] double radius() const {
    return std::abs(std::exp(corner(1, 1)) - std::exp(middle));
  }
};

void sort_and_merge(std::vector<Complex>& poles) {
  std::ranges::sort(poles, {}, [](Complex pole) { return pole.imag(); });
  const auto same = [](Complex a, Complex b) { return std::abs(a - b) < 1e-10 * std::abs(a); };
  poles.erase(std::ranges::unique(poles, same).begin(), poles.end());
}

}  // namespace

PoleSearch search_right_half_plane(SmallSignal& model, double from, double to,
                                   bool (*grows)(Complex)) {
  std::deque<Cell> open;
  for (int octave = 0; std::ldexp(from, octave - 1) < to; ++octave) {
    for (const double eighths : {0.5, 1.5})
      open.push_back({{std::log(std::ldexp(from, octave)), eighths * std::numbers::pi / 4}});
  }
  PoleSearch search;
  for (std::size_t left = open.size() + most_refinement / model.size(); !open.empty(); --left) {
    const Cell cell = open.front();
    if (left == 0 || (cell.size < 1 && std::ranges::any_of(search.poles, grows))) break;
    open.pop_front();
    const double reach = trusted_reach * add_poles_near(model, std::exp(cell.middle), search.poles);
    if (cell.radius() <= reach || cell.size < least_cell) continue;
    for (const double outward : {-0.5, 0.5}) {
      for (const double upward : {-0.5, 0.5})
        open.push_back({cell.corner(outward, upward), cell.size / 2});
    }
  }
  search.complete = open.empty();
  sort_and_merge(search.poles);
  return search;
}

std::vector<Complex> find_resonances(SmallSignal& model, double from, double to) {
  constexpr Complex direction{1e-3, 1};
  std::vector<Complex> poles;
  for (double place = from, last = 0; last < to && place > 0;) {
    const double clear = add_poles_near(model, place * direction, poles);
    last = place;
    place *= 1 + std::clamp(clear / place, least_move, greatest_move);
  }
  sort_and_merge(poles);
  return poles;
}

}  // namespace galvo
