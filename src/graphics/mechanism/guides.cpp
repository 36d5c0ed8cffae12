// What a slide runs on. A guide lies along the line of its slide, and goes a little past where its
// point goes.

#include <algorithm>

#include "graphics/mechanism/scene.hpp"

namespace galvo::drawing {
namespace {

class GuideLayer {
 public:
  GuideLayer(Scene& scene, const Slide& slide)
      : scene_(scene),
        poses_(scene.poses),
        slide_(slide),
        slider_(scene.links[slide.link]),
        host_(scene.at_start(slide.host)),
        at_(slide.at(poses_.start)),
        way_(host_.vector(slide.direction)),
        upright_(poses_.gravity.length() > 0 && way_.off(poses_.gravity).length() < 1e-6) {
    for (const Stretch& each : scene.stretches) {
      const auto on_it = [&](const Locus& end) {
        return poses_.stays_in(end, slider_.carrier, poses_.trials);
      };
      if (!on_it(each.to) && !on_it(each.from)) continue;
      suspended_ = true;
      in_line_ =
          in_line_ ||
          (each.to(poses_.start) - each.from(poses_.start)).unit().off(way_).length() < along_it;
    }
    const double more = slider_.body.length > 0
                            ? 0.9 * slider_.body.length
                            : (poses_.frames.size() > 1 || suspended_ ? 0.4 : 0.8) * scene.unit;
    std::tie(low_, high_) = scene.travel(slide.at, slide.host, slide.direction);
    low_ -= more;
    high_ += more;
  }

  /// A guide that the model does not state is drawn only if something needs it: a weight that hangs
  /// on a spring does not.
  void run() {
    if (slider_.wedge || (!slide_.stated && suspended_ &&
                          (upright_ || slider_.turns || poses_.gravity.length() == 0)))
      return;
    if (slide_.host != 0) return lay_on_body();
    if (lay_under_box() || lay_beside_block()) return;
    scene_.guides.push_back(line(upright_ && !slide_.stated ? Guide::Is::Path : Guide::Is::Rail));
  }

 private:
  static constexpr double along_it = 0.2;  // the sine of an angle at which a cord would hide a rail

  [[nodiscard]] Locus on_host(Vec at) const {
    return carried(scene_.links[slide_.host].carrier, host_.own_point(at));
  }

  [[nodiscard]] Guide line(Guide::Is is, Vec offset = {}) const {
    return {is,
            slide_.name,
            {on_host(at_ + offset + low_ * way_), on_host(at_ + offset + high_ * way_)},
            slide_.host == 0};
  }

  /// A box that slides along its length has a bed, since a rod may meet it on the line of its
  /// centre.
  bool lay_under_box() {
    const Axes box = scene_.at_start(slide_.link);
    if (!poses_.normal || slider_.body.shape != BodyShape::Box || slider_.turns ||
        way_.off(box.axes[0]).length() > 1e-6)
      return false;
    const Vec below = -1 * poses_.normal->cross(box.axes[0]);
    const double depth =
        std::abs(below.dot(box.vector({0, slider_.body.width, slider_.body.height}))) / 2;
    scene_.guides.emplace_back(line(Guide::Is::Floor, depth * below + (box.origin - at_).off(way_)))
        .below = below;
    return true;
  }

  /// Where a cord or a spring runs along the line, the block has a floor under it, or else a wall
  /// on the side away from the other bodies.
  bool lay_beside_block() {
    if (!in_line_ || slider_.turns || slider_.is != Link::Is::Body ||
        slider_.body.shape != BodyShape::None)
      return false;
    const auto across = [&](Vec v) {
      return (poses_.normal ? v.off(*poses_.normal) : v).off(way_);
    };
    Vec away;
    for (const Link& link : std::span(scene_.links).subspan(1))
      away = away + at_ - link.carrier(poses_.start).origin;
    for (const Vec side : {upright_ ? Vec{} : poses_.gravity, upright_ ? away : Vec{},
                           Vec{0, -1, 0}, Vec{1, 0, 0}, Vec{0, 0, -1}}) {
      if (across(side).length() < 1e-6 * side.length() || side.length() == 0) continue;
      Guide& floor = scene_.guides.emplace_back(line(Guide::Is::Floor));
      floor.below = across(side).unit();
      floor.under = slide_.link;
      slider_.bedded = !upright_;
      return true;
    }
    return false;
  }

  /// It reaches the point that its `slider` is from, or else where it comes nearest to its host.
  void lay_on_body() {
    const Link& host = scene_.links[slide_.host];
    const double held =
        (slide_.origin.value_or(host_.point(host.pivot.value_or(Vec{}))) - at_).dot(way_);
    low_ = std::min(low_, held);
    high_ = std::max(high_, held);
    if (lay_wedge()) return;
    scene_.attach(slide_.host, at_ + held * way_);
    scene_.guides.push_back(line(Guide::Is::Rail));
  }

  /// A block of no stated shape that slides on the frame, and bears a slope, is all that lies
  /// between the two.
  bool lay_wedge() {
    Link& host = scene_.links[slide_.host];
    const auto foot = std::ranges::find(scene_.slides, slide_.host, &Slide::link);
    const double slope = way_.off(host.slides).length();
    if (!poses_.normal || foot == scene_.slides.end() || foot->host != 0 || host.turns ||
        host.wedge || host.is != Link::Is::Body || host.body.shape != BodyShape::None ||
        slope < 0.05 || slope > 0.95)
      return false;
    Vec up = poses_.normal->cross(host.slides);
    if (up.dot(poses_.gravity) > 0) up = -1 * up;
    const double over = (host_.origin - at_).dot(host.slides) / way_.dot(host.slides);
    double toe = (host_.origin - at_).dot(up) / way_.dot(up);
    if (std::abs(toe) > 2 * (high_ - low_)) toe = 0;  // too far: the wedge is cut short
    low_ = std::min({low_, over, toe});
    high_ = std::max({high_, over, toe});
    Guide wedge = line(Guide::Is::Wedge);
    const std::array ends = {wedge.points[1](poses_.start), wedge.points[0](poses_.start)};
    const double base = std::min({ends[0].dot(up), ends[1].dot(up), host_.origin.dot(up)});
    for (const Vec end : ends) wedge.points.push_back(on_host(end.off(up) + base * up));
    wedge.below = -1 * up;
    wedge.under = slide_.link;
    const auto [back, ahead] = scene_.travel(foot->at, 0, host.slides);
    const auto [first, last] =
        std::ranges::minmax(ends, {}, [&](Vec end) { return end.dot(host.slides); });
    const double more = 0.2 * (high_ - low_);
    Guide floor{Guide::Is::Floor, foot->name, {}, true, wedge.below, slide_.link};
    floor.whole = true;
    for (const Vec end : {first + (back - more) * host.slides, last + (ahead + more) * host.slides})
      floor.points.push_back(carried(scene_.links[0].carrier, end.off(up) + base * up));
    wedge.name = scene_.name_of(host.body.part);
    scene_.guides.insert(scene_.guides.end(), {floor, wedge});
    host.wedge = true;
    return true;
  }

  Scene& scene_;
  const Poses& poses_;
  const Slide& slide_;
  Link& slider_;
  Axes host_;  // at the start, as are the next two
  Vec at_;
  Vec way_;
  bool upright_;
  bool suspended_ = false;  // whether a cord, a rod or a spring meets the slider...
  bool in_line_ = false;    // ...and whether one does so along its line
  double low_ = 0;          // the ends of the guide, from the point
  double high_ = 0;
};

}  // namespace

/// Those on bodies come first, since a wedge brings its own floor.
void add_guides(Scene& scene) {
  for (const bool fixed : {false, true}) {
    for (const Slide& slide : scene.slides) {
      if ((slide.host == 0) == fixed) GuideLayer(scene, slide).run();
    }
  }
}

}  // namespace galvo::drawing
