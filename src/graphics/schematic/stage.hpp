#pragma once

#include <memory>

#include "graphics/schematic/sheet.hpp"

namespace galvo::drawing {

/// The layout of one subnetwork.
class StageLayout {
 public:
  StageLayout() = default;
  StageLayout(const StageLayout&) = delete;
  StageLayout& operator=(const StageLayout&) = delete;
  virtual ~StageLayout() = default;

  /// Whether the subnetwork's entry, or its exit, stands clear at that edge.
  [[nodiscard]] virtual bool can_face(Edge edge) const = 0;
  /// How many parts are led round the others.
  [[nodiscard]] virtual std::size_t detours() const { return 0; }
  /// Draws on the sheet that it was made with.
  virtual void draw() = 0;
};

/// A circuit with its nodes along one line, above a rail.
[[nodiscard]] std::unique_ptr<StageLayout> ladder(Sheet& sheet, const Subnetwork& subnetwork);
/// Any network, with its nodes on several lines.
[[nodiscard]] std::unique_ptr<StageLayout> grid(Sheet& sheet, const Subnetwork& subnetwork);
/// Masses or inertias in a row, with the other parts between them.
[[nodiscard]] std::unique_ptr<StageLayout> train(Sheet& sheet, const Subnetwork& subnetwork);

/// Whether it has a bridge or a half-bridge of switches or diodes.
[[nodiscard]] bool has_legs(const Sheet& sheet, const Subnetwork& subnetwork);

/// Puts a stage to the right of the one on `sheet` that it faces, and draws their coupling.
void join_stages(Sheet& sheet, const Subnetwork& before, Sheet stage, const Subnetwork& after);

/// Cuts a drawing that is too wide for a page into rows, but not within the `whole` spans of x.
[[nodiscard]] Schematic wrap(Schematic wide, const std::vector<std::pair<double, double>>& whole);

}  // namespace galvo::drawing
