#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "model/attributes.hpp"
#include "model/body_signals.hpp"
#include "model/placement.hpp"

namespace galvo {

/// A force on a body or a point, and a moment about that same place.
struct Wrench {
  PartId at = absent;
  Triple force;
  Triple moment;
};

/// A constraint that a joint adds.
struct Closure {
  PartId joint = absent;
  std::string name;  ///< What follows the joint's.
  Expr equation;
  /// What a multiplier of 1 does. Empty if it acts only among the joint's own coordinates.
  std::vector<Wrench> wrenches;
};

/// What a joint's equations take for granted. See `Assumptions` of a `Dae`.
struct Assumption {
  Expr margin;
  std::string failure;
  std::string help;
};

/// The places and attitudes of the bodies, in coordinates. Other expressions read them as if they
/// were written out there. Every method may throw a `ParseError`.
class Bodies {
 public:
  /// With `formulas`, parameters and numbers are the symbols of those.
  Bodies(Context& shared, const Layout& laid_out, const Formulas* formulas = nullptr)
      : context(shared), layout(laid_out), formulas_(formulas) {}

  /// Keeps the attributes of a part of a mechanism. All must be added before anything is asked.
  void add(PartId part, const Attributes& attributes);
  /// `e` with each signal of a body or a joint written out, and unless it `keeps_names` each of the
  /// `signals`.
  [[nodiscard]] Expr expand(Expr e, bool keeps_names = false);
  /// Expands a part's attributes, and gives it those that follow from the bodies' places.
  void complete(PartId part, Attributes& attributes, bool keeps_names = false);

  /// `absent` is the frame.
  [[nodiscard]] Placement placement(PartId member);
  /// The same in the axes of the body that it is on.
  [[nodiscard]] Placement own_placement(PartId member);
  /// From the start of a rod or a spring to its end.
  [[nodiscard]] Triple span_of(PartId line);
  /// A body's angular momentum about its centre, in its own axes.
  [[nodiscard]] Triple own_angular_momentum(PartId body);
  /// The attributes of a body, with the moments that its shape gives it.
  [[nodiscard]] const Attributes& with_inertia(PartId body);
  [[nodiscard]] const std::vector<Closure>& closures();
  /// The constraint that it has become.
  [[nodiscard]] PartId part_of(const Closure& closure) const;

  /// The parts that have been added, with their attributes as they were bound.
  [[nodiscard]] const std::map<PartId, Attributes>& written() const { return written_; }
  /// Empty if it is not given.
  [[nodiscard]] Expr written(PartId part, std::string_view attribute) const;
  /// The same, expanded, for an attribute that a study cannot vary without flattening again.
  [[nodiscard]] Expr given(PartId part, std::string_view attribute);
  /// A coefficient, under the name that it is printed by. Zero if it is not given.
  [[nodiscard]] Expr named(PartId part, std::string_view attribute);

  /// The same symbol for each reading of one signal.
  [[nodiscard]] Expr read(Signal signal);
  [[nodiscard]] Expr displacement(PartId coordinate);
  [[nodiscard]] Expr rate(Expr e);
  [[nodiscard]] RateOf rates() {
    return [this](Expr e) { return rate(e); };
  }
  /// At t = 0, with each coordinate at its `x0`.
  [[nodiscard]] Expr at_start(Expr e);
  /// Its value, if that needs only coordinates and time, at an arbitrary state that is about
  /// `spread` from the start. Each `trial` is another state.
  [[nodiscard]] std::optional<double> value_near_start(Expr e, int trial = 0, double spread = 0);

  /// A mistake in a part, whose tag and name come before the message.
  [[nodiscard]] ParseError mistake(PartId part, const std::string& message, std::string help) const;

  Context& context;
  const Layout& layout;
  std::array<Expr, 3> gravity;
  std::vector<Expr> signals;  ///< What each named signal is written out as; empty if it is not.

 private:
  /// What is being worked out of a part, to catch one that depends on itself.
  enum class Task : std::uint8_t { X, Y, Z, Attitude, Placement, Reaction, Closures };
  template <class Work>
  auto guarded(PartId part, Task task, const Work& work);

  [[nodiscard]] bool stands_in_frame(PartId member) const;
  Expr own_place(PartId member, std::size_t axis);
  Attitude own_attitude(PartId member);
  Attitude attitude(PartId member);
  Placement held_placement(PartId joint);
  Expr signal(BodySignal wanted);
  Triple vector(BodySignal wanted);
  void complete_body(PartId part, Attributes& attributes);
  void complete_load(PartId part, Attributes& attributes);
  void complete_line(PartId part, Attributes& attributes);
  [[nodiscard]] Expr start_of(NodeId node) const;

  const Formulas* formulas_;
  std::map<PartId, Attributes> written_;
  std::map<PartId, Attributes> with_inertia_;
  std::map<NodeId, Expr> starts_;
  std::map<std::tuple<Signal::Type, std::uint32_t, std::uint32_t>, Expr> readings_;
  std::map<std::pair<PartId, std::size_t>, Expr> places_;
  std::map<PartId, Placement> placements_;
  std::map<PartId, Wrench> reactions_;
  std::optional<std::vector<Closure>> closures_;
  std::set<std::pair<PartId, Task>> open_;
};

}  // namespace galvo
