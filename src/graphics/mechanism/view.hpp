#pragma once

#include "graphics/mechanism/scene.hpp"

namespace galvo::drawing {

/// A scene on paper: straight on if it moves in a plane, and otherwise in perspective.
class View {
 public:
  explicit View(const Scene& shown);

  [[nodiscard]] Point project(Vec at) const;
  [[nodiscard]] Point at(const Locus& locus) const { return project(locus(scene.poses.start)); }
  /// A unit vector on paper, for one in space at a point.
  [[nodiscard]] Point way(Vec from, Vec direction) const {
    return (project(from + 1 / scale * direction) - project(from)).direction();
  }
  /// The direction in space that faces the reader, for one on paper.
  [[nodiscard]] Vec unproject(Point way) const { return way.x * right - way.y * up; }
  /// Pixels a metre, at a point.
  [[nodiscard]] double scale_at(Vec at) const { return scale / depth(at); }
  /// 1 at the middle of the scene, and more behind that.
  [[nodiscard]] double depth(Vec at) const { return 1 - (at - middle_).dot(toward) * nearness_; }

  /// Says what is drawn next, and which points carry it through an animation.
  void begin(picture::Purpose purpose, const std::string& part,
             const std::vector<Locus>& carriers = {});
  /// Draws some points of a link as a line, or as the outline of their hull.
  void solid(const Carrier& carrier, const std::vector<Vec>& points, picture::Pen pen, bool hull);
  /// A label, which is set near a point once all else is drawn.
  void label(const std::string& part, const Locus& locus, Point offset,
             std::vector<std::string> lines, std::string_view colour = picture::colours::ink);
  /// The last label gets a thin line to a circle round its point, if it has to be set far from
  /// that.
  void lead_to(double radius) { labels_.back().target = radius; }
  /// Sets the labels.
  [[nodiscard]] Picture finish();

  const Scene& scene;
  Picture picture;
  double scale = 1;
  Vec right;
  Vec up;
  Vec toward;

 private:
  struct Label {
    picture::Meaning meaning;
    Point at;
    std::vector<std::string> lines;
    std::string_view colour;
    std::optional<double> target = {};
  };
  [[nodiscard]] picture::Handle handle(const Locus& locus);
  [[nodiscard]] std::vector<Vec> corners() const;
  void set(const Label& label);
  void choose_scale(double size);

  Vec middle_;
  double nearness_ = 0;  // one over the distance of the eye
  picture::Box swept_;   // by the solids
  std::vector<Label> labels_;
  std::vector<picture::Shape> leaders_;
};

// Each paints one layer.
void paint_guides(View& view);
void paint_stretches(View& view);
void paint_links(View& view);
void paint_supports(View& view);
/// The drive of `linked` is left out, since the schematic leads a shaft to it.
void paint_actions(View& view, NodeId linked);
void paint_pins(View& view);
void paint_marks(View& view);

/// How far a link's body reaches from its centre, in pixels.
[[nodiscard]] double radius_of(View& view, const Link& link);
/// The same, along a unit vector.
[[nodiscard]] double reach_of(View& view, const Link& link, Vec way);

[[nodiscard]] Picture paint(View& view, NodeId linked = ground);

}  // namespace galvo::drawing
