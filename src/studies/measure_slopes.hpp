// The derivative of a measure follows from the tangent of its signal at the few places that decide
// it: an extreme, a crossing, or the end of a window.
#pragma once

#include "solver/tangent/signal_tangent.hpp"
#include "studies/signal_measures.hpp"

namespace galvo {

/// A window with its derivatives. Its functions throw `NoDerivative` where a corner would pass the
/// place that they read, so that it matters which way a value moves.
class WindowTangent {
 public:
  /// `from` and `to` are the slopes of its ends.
  WindowTangent(const Window& of, SignalTangent& tangent, std::vector<double> from = {},
                std::vector<double> to = {});

  /// The track's value at a place that moves as it says.
  [[nodiscard]] Dual value(const Dual& place, double value);
  /// Its slope at such a place.
  [[nodiscard]] Dual rate(const Dual& place);
  [[nodiscard]] Dual extreme(Witness point);
  /// Where such an extreme is.
  [[nodiscard]] Dual turn(double place);
  [[nodiscard]] Dual crossing(double place, const Dual& level);
  [[nodiscard]] std::vector<double> integral(const Dual& from, const Dual& to,
                                             const SignalTangent::Integrand& integrand);

  /// One slope for each direction. @throws NoDerivative unless all are finite.
  [[nodiscard]] std::vector<double> complete(const Dual& result) const;

  const Window& window;
  const Dual start;
  const Dual end;
  /// The slopes of `Window::before`, which are found only if they are needed.
  std::function<std::vector<double>()> before;

 private:
  using Side = SignalTangent::Side;

  [[nodiscard]] double derivative(double place, const Side& side, int order) const;
  [[nodiscard]] Dual along(const Side& side, const Dual& place);
  [[nodiscard]] const Dual* edge_at(double place) const;
  [[nodiscard]] double size();

  SignalTangent& tangent_;
  double size_ = 0;  // of the track in the window, once that is needed
};

/// The slopes of what `read_measure` gave. @throws NoDerivative
[[nodiscard]] std::vector<double> slopes_of(const Call& call, const Reading& reading,
                                            WindowTangent& tangent);

}  // namespace galvo
