// Mechanical nodes go in a row, each as a mass or a bar, with a wall at each end. What joins
// neighbours lies between them, round the axis; all else runs beside the row, in outer lanes. The
// row runs across, unless it stands on a moving base, as a car does on the road.

#include <algorithm>
#include <numbers>
#include <utility>

#include "graphics/schematic/stage.hpp"
#include "graphics/schematic/symbols.hpp"

namespace galvo::drawing {
namespace {

using namespace picture;

class Train : public StageLayout {
 public:
  Train(Sheet& sheet, const Subnetwork& subnetwork) : sheet_(sheet), subnetwork_(subnetwork) {
    std::vector<std::pair<NodeId, NodeId>> joins;
    for (const std::size_t k : subnetwork.leads) {
      if (!is_framed(k)) joins.emplace_back(sheet.leads[k].a, sheet.leads[k].b);
    }
    const std::size_t foot =
        *std::ranges::max_element(subnetwork.leads, {}, [&](std::size_t k) { return footing(k); });
    levels_.push_back({ground});
    for (const NodeId node :
         line_up(sheet.leads[foot].a == ground ? sheet.leads[foot].b : sheet.leads[foot].a, joins))
      levels_.push_back({node});
    levels_.push_back({ground});
    turning_ = is_angle(sheet.leads[foot].domain);
    driven_ = footing(foot) >= 3;
    // More than a wheel, a body and a seat would be too tall.
    upright_ = is_base(foot) && !turning_ && last() > 1 && last() <= 4 && subnetwork.exit.empty();
    for (const std::size_t k : subnetwork.leads) add(k);
  }

  [[nodiscard]] bool can_face(Edge edge) const override {
    const auto& wanted = edge == Edge::Left ? subnetwork_.entry : subnetwork_.exit;
    return wanted.size() == 1 && !upright_ && sheet_.leads[wanted[0]].b == ground &&
           level_of(sheet_.leads[wanted[0]].a) == (edge == Edge::Left ? 1 : last());
  }

  void draw() override {
    spread_round_axis();
    space_out();
    choose_outer_lanes();
    if (sheet_.look.motion != nullptr && !turning_) add_tracks(*sheet_.look.motion);
    for (const Member& member : members_) draw_member(member);
    for (std::size_t k = 1; k <= last(); ++k) draw_level(levels_[k]);
    if (std::ranges::none_of(members_, [&](const Member& each) { return each.high > last(); }) &&
        !upright_)
      sheet_.shafts[levels_[last()].node] = at(levels_[last()].end, 0);
  }

 private:
  /// Along the row is u, and across it is v.
  struct Level {
    NodeId node = 0;
    std::vector<std::size_t> masses = {};
    double start = 0;  // in u
    double end = 0;
    double half = 0;   // in v, of its box or bar
    double reach = 0;  // in v, of its stub to the outer lanes
    std::optional<std::size_t> track = {};

    [[nodiscard]] double middle() const { return (start + end) / 2; }
  };
  struct Member {
    std::size_t lead = 0;
    std::size_t low = 0;  // the levels at its ends
    std::size_t high = 0;
    bool anchored = false;  // whether it ends on a piece of the frame of its own, after level `low`
    double v = 0;

    [[nodiscard]] bool is_outer() const { return anchored || high > low + 1; }
  };

  [[nodiscard]] Point at(double u, double v) const { return upright_ ? Point{v, -u} : Point{u, v}; }
  [[nodiscard]] std::size_t last() const { return levels_.size() - 2; }
  [[nodiscard]] std::size_t level_of(NodeId node) const {
    return static_cast<std::size_t>(std::ranges::find(levels_, node, &Level::node) -
                                    levels_.begin());
  }
  [[nodiscard]] bool is_framed(std::size_t k) const {
    return std::min(sheet_.leads[k].a, sheet_.leads[k].b) == ground;
  }
  [[nodiscard]] bool is_base(std::size_t k) const {
    return sheet_.leads[k].b == ground && sheet_.leads[k].type->is(Behaviour::AcrossSource);
  }
  [[nodiscard]] bool is_push(std::size_t k) const {
    return is_framed(k) && sheet_.leads[k].type->is(Behaviour::ThroughSource);
  }
  /// Whether it is drawn with no wall behind it.
  [[nodiscard]] bool is_open(std::size_t k) const {
    return is_base(k) || is_push(k) || sheet_.facing.contains(k);
  }

  /// How well a lead's node would do at the start of the row.
  [[nodiscard]] int footing(std::size_t k) const {
    const ComponentType& type = *sheet_.leads[k].type;
    if (!is_framed(k) || std::ranges::count(subnetwork_.exit, k) > 0) return 0;
    if (std::ranges::count(subnetwork_.entry, k) > 0) return 4;
    if (type.is(Behaviour::AcrossSource) || (is_push(k) && turning_drive(k))) return 3;
    return type.is_source() || type.wiring == Wiring::Grounded ? 1 : 2;
  }
  /// A shaft is read from the torque that drives it.
  [[nodiscard]] bool turning_drive(std::size_t k) const {
    return k == subnetwork_.leads[0] && is_angle(sheet_.leads[k].domain);
  }

  void add(std::size_t k) {
    const Lead& lead = sheet_.leads[k];
    const std::size_t high = std::max(level_of(lead.a), level_of(lead.b));
    if (lead.type->wiring == Wiring::Grounded) return levels_[high].masses.push_back(k);
    if (!is_framed(k))
      return members_.push_back({k, std::min(level_of(lead.a), level_of(lead.b)), high});
    const bool leaves = std::ranges::count(subnetwork_.exit, k) > 0 || is_push(k);
    const bool at_end =
        high == last() && footing(k) < 3 && (leaves || (!upright_ && (driven_ || high > 1)));
    members_.push_back(at_end ? Member{k, high, high + 1} : Member{k, high - 1, high, high > 1});
  }

  /// How far a member and its label reach, towards lesser and greater v.
  [[nodiscard]] std::pair<double, double> sides(const Member& member) const {
    if (sheet_.facing.contains(member.lead)) return {34, 16};
    const Sheet::Extent extent = sheet_.extent(member.lead, upright_);
    return upright_ ? std::pair(extent.before, extent.after)
                    : std::pair(extent.after - 2, extent.before - 2);
  }

  /// One that faces another stage goes in the middle, so that its shaft is near the axis.
  void spread_round_axis() {
    for (std::size_t gap = 0; gap <= last(); ++gap) {
      std::vector<Member*> inner;
      for (Member& member : members_) {
        if (member.low == gap && !member.is_outer()) inner.push_back(&member);
      }
      if (inner.empty()) continue;
      const auto facing = std::ranges::find_if(
          inner, [&](const Member* each) { return sheet_.facing.contains(each->lead); });
      if (facing != inner.end())
        std::iter_swap(facing, inner.begin() + (std::ssize(inner) - 1) / 2);
      for (std::size_t k = 1; k < inner.size(); ++k)
        inner[k]->v = inner[k - 1]->v + sides(*inner[k - 1]).second + sides(*inner[k]).first;
      const double half = std::ceil(inner.back()->v / 2);
      for (Member* member : inner) {
        member->v -= half;
        outer_ = std::max(outer_, member->v + sides(*member).second);
      }
      for (const std::size_t k : {gap, gap + 1}) levels_[k].half = std::max(levels_[k].half, half);
    }
  }

  [[nodiscard]] std::vector<std::string> words(const Level& level) const {
    std::vector<std::string> lines;
    for (const std::size_t k : level.masses)
      std::ranges::copy(sheet_.leads[k].label, std::back_inserter(lines));
    return lines;
  }

  [[nodiscard]] double length_of(const Member& member) const {
    if (sheet_.facing.contains(member.lead)) return 30;
    return upright_ ? 96 : sheet_.extent(member.lead, false).length + (turning_ ? 20 : 0);
  }

  void space_out() {
    double u = 0;
    for (std::size_t k = 1; k < levels_.size(); ++k) {
      double gap = 0;
      for (const Member& member : members_) {
        if (member.high == k) gap = std::max(gap, length_of(member) + (member.is_outer() ? 24 : 0));
      }
      Level& level = levels_[k];
      level.start = level.end = u += k == 1 ? gap : std::max(gap, 30.0);
      if (level.masses.empty()) continue;
      const double wide = 2 * std::ceil(Sheet::width(words(level)) / 2) + (turning_ ? 28 : 20);
      const double high = 16 * static_cast<double>(words(level).size()) + 16;
      level.end = u += std::max(upright_ ? high : wide, 48.0);
      level.half =
          std::max({level.half + 18, (upright_ ? wide : high) / 2, turning_ ? 38.0 : 28.0});
      outer_ = std::max(outer_, level.half);
    }
  }

  /// The short members go first, so that each longer one can pass outside them.
  void choose_outer_lanes() {
    std::ranges::stable_sort(members_, {},
                             [](const Member& member) { return member.high - member.low; });
    std::vector<std::vector<Member*>> lanes;
    for (Member& member : members_) {
      if (!member.is_outer()) continue;
      auto lane = std::ranges::find_if(lanes, [&](const auto& others) {
        return std::ranges::none_of(others, [&](const Member* other) {
          return other->low < member.high && member.low < other->high;
        });
      });
      if (lane == lanes.end()) lane = lanes.emplace(lane);
      lane->push_back(&member);
    }
    for (const auto& lane : lanes) {
      double v = 0;
      for (const Member* member : lane) v = std::max(v, outer_ + sides(*member).first + 4);
      for (Member* member : lane) {
        levels_[member->high].reach = member->v = v;
        if (!member->anchored) levels_[member->low].reach = v;
        outer_ = std::max(outer_, v + sides(*member).second);
      }
    }
  }

  /// The largest movement is drawn as a quarter of the gap between levels.
  void add_tracks(const Motion& motion) {
    double largest = 0;
    for (std::size_t k = 1; k <= last(); ++k) {
      for (const double x : motion.displacements.at(levels_[k].node))
        largest = std::max(largest, std::abs(x));
    }
    for (std::size_t k = 1; k <= last() && largest > 0; ++k) {
      levels_[k].track = sheet_.picture.tracks.size();
      auto& track = sheet_.picture.tracks.emplace_back();
      for (const double x : motion.displacements.at(levels_[k].node))
        track.push_back(at(22 * x / largest, 0));
    }
  }

  void draw_member(const Member& member) {
    const Level& low = levels_[member.anchored ? 0 : member.low];
    const Level& high = levels_[member.high];
    const double before = levels_[member.high - 1].end + (member.is_outer() ? 16 : 0);
    const Point from = at(before, member.v);
    const Point to = at(high.start, member.v);
    Picture& picture = sheet_.picture;
    if (member.is_outer()) {
      picture.meaning = {.motion = {{to, high.track}}};
      if (high.start < high.end) sheet_.wire({to, at(high.middle(), member.v)});
      picture.meaning = {.motion = {{from, low.track}}};
      if (!member.anchored) sheet_.wire({at(low.middle(), member.v), from});
    }
    if (is_open(member.lead))
      return high.node == ground ? draw_open(member.lead, low, from, to)
                                 : draw_open(member.lead, high, to, from);
    picture.meaning = {};
    if (low.node == ground) add_frame(picture, from, 42, at(-1, 0));
    if (high.node == ground) add_frame(picture, to, 42, at(1, 0));
    picture.meaning.motion = {{from, low.track}, {to, high.track}};
    sheet_.place(member.lead, low.node, from, to);
  }

  /// A lead between the frame and a level, which it meets at `root`.
  void draw_open(std::size_t k, const Level& level, Point root, Point tip) {
    Picture& picture = sheet_.picture;
    const Point out = (tip - root).direction();
    sheet_.terminal(level.node, root);
    if (sheet_.facing.contains(k)) {
      picture.meaning = {.motion = {{root, level.track}, {tip, {}}}};
      sheet_.centres[k] = tip;
      return sheet_.wire({root, tip});
    }
    const Point middle = root + std::floor((tip - root).length() / 2) * out;
    picture.meaning = {.motion = {{root, level.track}}};
    sheet_.wire({root, middle - symbol_reach * out});
    sheet_.begin(k, Purpose::Symbol);
    Tracer symbol(picture, middle, out);
    const double sense = sheet_.leads[k].b == level.node ? 1 : -1;  // of a push
    if (is_base(k)) {
      symbol.line({{-22, 0}, {-12, 0}});
      symbol.polygon({{-12, -17}, {-6, -17}, {-6, 17}, {-12, 17}}, {.fill = colours::grey});
      if (turning_) symbol.arc_arrow({9, 0}, 6, -2.2, 2.4, 2.5);
      for (const double x : {-2, 22}) {
        if (!turning_) picture.arrow(symbol.at({10, 0}), symbol.at({x, 0}));
      }
    } else if (turning_) {
      symbol.line({{-22, 0}, {14, 0}});
      Tracer(picture, middle, {1, 0})
          .arc_arrow({}, 7, -2.6 * sense, 2.6 * sense, 2.3, {colours::vermilion, 2});
    } else {
      picture.arrow(middle - at(22 * sense, 0), middle + at(22 * sense, 0),
                    {colours::vermilion, 2});
    }
    picture.meaning.purpose = Purpose::Other;
    upright_ ? sheet_.write(sheet_.leads[k].label, middle + Point{24, 0}, Anchor::Start)
             : sheet_.write_above(sheet_.leads[k].label, middle - Point{0, 19});
  }

  void draw_level(const Level& level) {
    Picture& picture = sheet_.picture;
    const Point centre = at(level.middle(), 0);
    const Point edge = at(level.middle(), -level.half);
    picture.meaning = {.motion = {{centre, level.track}}};
    if (level.masses.empty()) {
      sheet_.wire({edge, at(level.middle(), std::max(level.half, level.reach))});
      if (level.half == 0) picture.circle(centre, 3, {.colour = {}, .fill = colours::ink});
      sheet_.name(level.node, edge);
    } else {
      if (level.reach > 0)
        sheet_.wire({at(level.middle(), level.half), at(level.middle(), level.reach)});
      draw_masses(level);
      // The sense of its displacement.
      const Pen pen{colours::blue, 1.2};
      const Point mark = edge + at(0, -11);
      picture.meaning = {.motion = {{centre, level.track}}};
      if (turning_)
        Tracer(picture, mark - Point{0, 3}, {1, 0}).arc_arrow({}, 5, -2.4, 2.6, 1.9, pen);
      if (!turning_) picture.arrow(mark - at(12, 0), mark + at(14, 0), pen);
      sheet_.name(level.node, mark + at(0, turning_ ? -10 : -2));
    }
    picture.meaning = {};
  }

  /// A mass is a block, and an inertia is a drum.
  void draw_masses(const Level& level) {
    using std::numbers::pi;
    Picture& picture = sheet_.picture;
    const Point centre = at(level.middle(), 0);
    const double half = (level.end - level.start) / 2;
    const Pen pen{.fill = colours::tint};
    Tracer body(picture, centre, at(1, 0));
    sheet_.begin(level.masses[0], turning_ ? Purpose::Other : Purpose::Symbol);
    if (turning_) {
      auto outline = Tracer::arc_points({-half, 0}, 8, pi / 2, 3 * pi / 2, level.half / 8);
      std::ranges::copy(Tracer::arc_points({half, 0}, 8, -pi / 2, pi / 2, level.half / 8),
                        std::back_inserter(outline));
      body.polygon(std::move(outline), pen);
      body.arc({half, 0}, 8, pi / 2, 3 * pi / 2, level.half / 8);
    } else {
      body.polygon(
          {{-half, -level.half}, {half, -level.half}, {half, level.half}, {-half, level.half}},
          pen);
    }
    Point place = centre - Point{turning_ ? 6.0 : 0, 8 * static_cast<double>(words(level).size())};
    for (const std::size_t k : level.masses) {
      const Point step{0, 8 * static_cast<double>(sheet_.leads[k].label.size())};
      sheet_.begin(level.masses[0], Purpose::Symbol);
      picture.meaning.part = sheet_.leads[k].name;
      sheet_.write(sheet_.leads[k].label, place + step, Anchor::Middle);
      place = place + 2 * step;
    }
  }

  Sheet& sheet_;
  const Subnetwork& subnetwork_;
  std::vector<Level> levels_;  // with the frame at each end
  std::vector<Member> members_;
  bool turning_ = false;
  bool driven_ = false;  // whether something other than a wall is at the start
  bool upright_ = false;
  double outer_ = 0;  // the v from which lanes are free
};

}  // namespace

std::unique_ptr<StageLayout> train(Sheet& sheet, const Subnetwork& subnetwork) {
  return std::make_unique<Train>(sheet, subnetwork);
}

}  // namespace galvo::drawing
