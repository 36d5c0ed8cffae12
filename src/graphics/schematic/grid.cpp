// Draws a grid, once its order and its rows are chosen.

#include <algorithm>

#include "graphics/schematic/grid_plan.hpp"
#include "graphics/schematic/stage.hpp"
#include "graphics/schematic/transistors.hpp"

namespace galvo::drawing {
namespace {

using namespace picture;

class Grid : public StageLayout {
 public:
  Grid(Sheet& sheet, const Subnetwork& subnetwork)
      : sheet_(sheet),
        subnetwork_(subnetwork),
        plan_(plan_grid(sheet, subnetwork)),
        layout_(arrange(plan_)) {}

  [[nodiscard]] bool can_face(Edge edge) const override {
    const auto& wanted = edge == Edge::Left ? subnetwork_.entry : subnetwork_.exit;
    // A mechanical lead that faces another stage is the open end of a train.
    if (wanted.empty() || (!subnetwork_.circuit && sheet_.leads[wanted[0]].pins.empty()))
      return false;
    return edge == Edge::Left ? layout_.clear_left : layout_.clear_right;
  }

  void draw() override {
    choose_x();
    if (mirror_under_exit()) choose_x();
    choose_y();
    std::vector<Box> buses(plan_.nodes.size());
    for (std::size_t k = 0; k < x_.size(); ++k) draw_stroke(k, buses);
    for (std::size_t node = 0; node < buses.size(); ++node) {
      const Box& bus = buses[node];
      if (bus.empty()) continue;
      if (bus.width() > 0) sheet_.wire({{bus.left, bus.top}, {bus.right, bus.top}});
      if (plan_.nodes[node] != ground)
        sheet_.name(plan_.nodes[node], {bus.left + std::min(bus.width() / 2, 14.0), bus.top});
    }
  }

 private:
  static constexpr int node_clearance = 28;
  static constexpr int pin_pitch = 30;

  [[nodiscard]] static const Block* block_of(const Stroke& stroke) {
    const bool has = stroke.rung != nullptr && stroke.is != Stroke::Is::Elbow && stroke.rung->block;
    return has ? &*stroke.rung->block : nullptr;  // NOLINT(bugprone-unchecked-optional-access)
  }

  /// The columns of a standing stroke. Outside a leg, each branch goes straight to the two rows.
  [[nodiscard]] std::vector<Block> branches(const Stroke& stroke) const {
    const Block block = block_of(stroke)->starting_at(plan_.nodes[stroke.from]);
    return block.kind == Block::Kind::Parallel && stroke.item->is != GridItem::Is::Leg
               ? block.parts
               : std::vector{block};
  }

  [[nodiscard]] bool is_on_left(std::size_t pin, const Stroke& box) const {
    return layout_.buses[pin].first < box.place;
  }

  /// The node of a transistor's base or gate.
  [[nodiscard]] static std::optional<std::size_t> control_of(const Stroke& stroke) {
    return stroke.is == Stroke::Is::Standing ? stroke.rung->control : std::nullopt;
  }
  [[nodiscard]] double side_of_control(const Stroke& stroke) const {
    return is_on_left(control_of(stroke).value_or(0), stroke) ? -1 : 1;
  }

  [[nodiscard]] double box_width(const Stroke& stroke) const {
    const Lead& lead = sheet_.leads[stroke.item->lead];
    std::array<double, 2> sides{};
    for (std::size_t k = 0; k < lead.pins.size(); ++k) {
      double& side = sides.at(is_on_left(stroke.item->pins[k], stroke) ? 0 : 1);
      side = std::max(side, text_width(lead.pins[k].name, 11));
    }
    return std::ceil(std::max({sides[0] + sides[1] + 28, Sheet::width(lead.label) + 8, 64.0}));
  }

  [[nodiscard]] Skyline::Room room_of(const Stroke& stroke) const {
    const auto room = [](double before, double after) {
      return Skyline::Room{static_cast<int>(before), static_cast<int>(after)};
    };
    if (stroke.is == Stroke::Is::Box) return room(20, box_width(stroke));
    const Block* const block = block_of(stroke);
    if (stroke.is == Stroke::Is::Lying)
      return room(0, block == nullptr ? 0 : extent_of(sheet_, *block, false).length);
    if (block == nullptr) return room(16, 14);
    if (control_of(stroke)) {
      const double words = Sheet::width(sheet_.leads[block->lead].label) + 16;
      return side_of_control(stroke) < 0 ? room(control_reach + 16, words)
                                         : room(words + 8, control_reach);
    }
    double width = 0;
    const auto all = branches(stroke);
    for (const Block& each : all)
      width += extent_of(sheet_, each, true).before + extent_of(sheet_, each, true).after;
    const double before = extent_of(sheet_, all[0], true).before;
    Skyline::Room whole = room(before, width - before);
    whole.spread = whole.after - static_cast<int>(extent_of(sheet_, all.back(), true).after);
    return whole;
  }

  [[nodiscard]] bool is_exit(const Stroke& stroke) const {
    return plan_.exit && stroke.item == &plan_.items[*plan_.exit] &&
           sheet_.facing.contains(subnetwork_.exit[0]);
  }

  void choose_x() {
    Skyline skyline;
    skyline.clear(layout_.rows, node_clearance);
    const auto& strokes = layout_.strokes;
    x_.clear();
    for (std::size_t first = 0, end = 0; first < strokes.size(); first = end) {
      int x = 0;
      for (end = first; end < strokes.size() && strokes[end].place == strokes[first].place; ++end)
        x = std::max(x, skyline.fit(strokes[end], room_of(strokes[end])));
      if (is_exit(strokes[first])) x = std::max(x, skyline.right());
      for (std::size_t k = first; k < end; ++k) {
        const Skyline::Room room = room_of(strokes[k]);
        const bool column = strokes[k].item->is != GridItem::Is::Part;
        x_.push_back(std::max(column ? x : 0, skyline.fit(strokes[k], room)));
        skyline.take(strokes[k], room, x_.back());
      }
    }
  }

  /// What stands in the column of the exit has its label on the left too.
  bool mirror_under_exit() {
    const auto exit =
        std::ranges::find_if(layout_.strokes, [&](const Stroke& each) { return is_exit(each); });
    bool any = false;
    for (auto stroke = exit; stroke != layout_.strokes.end(); ++stroke) {
      const Block* const block = block_of(*stroke);
      if (stroke->is == Stroke::Is::Standing && block != nullptr &&
          block->kind == Block::Kind::Single)
        any = sheet_.mirrored.insert(block->lead).second || any;
    }
    return any;
  }

  /// The rows between which a standing stroke has its symbols: where no other node passes it.
  [[nodiscard]] std::pair<int, int> free_span(const Stroke& stroke) const {
    std::set<int> rows = {stroke.top, stroke.bottom};
    for (const Arrangement::Bus& bus : layout_.buses) {
      if (bus.row > stroke.top && bus.row < stroke.bottom && bus.first <= stroke.place &&
          bus.last >= stroke.place)
        rows.insert(bus.row);
    }
    std::vector<std::pair<int, int>> spans;
    for (auto row = rows.begin(); std::next(row) != rows.end(); ++row)
      spans.emplace_back(*row, *std::next(row));
    if (stroke.item->is == GridItem::Is::Leg)
      return stroke.rung == stroke.item->rungs.data() ? spans.front() : spans.back();
    return std::ranges::max(spans, {}, [](const auto& span) { return span.second - span.first; });
  }

  [[nodiscard]] double length_of(const Stroke& stroke) const {
    double length = 0;
    for (const Block& each : branches(stroke))
      length = std::max(length, extent_of(sheet_, each, true).length);
    return length;
  }

  void choose_y() {
    const auto rows = static_cast<std::size_t>(layout_.rows);
    std::vector<double> above(rows);
    std::vector<double> below(rows);
    std::multimap<int, std::pair<int, double>> lengths;  // by the row that each ends on
    for (const Stroke& stroke : layout_.strokes) {
      Sheet::Extent extent;
      const Block* const block = block_of(stroke);
      if (stroke.is == Stroke::Is::Box) extent = {0, 24, 56};
      if (stroke.is == Stroke::Is::Earth) extent = {0, 32, 0};
      if (stroke.is == Stroke::Is::Lying && block != nullptr)
        extent = extent_of(sheet_, *block, false);
      if (const auto control = control_of(stroke)) {
        const auto row = static_cast<std::size_t>(layout_.buses[*control].row);
        for (double* const room : {&above[row], &below[row]})
          *room = std::max(*room, channel_reach + 14);
      } else if (stroke.is == Stroke::Is::Standing && block != nullptr) {
        const auto [top, bottom] = free_span(stroke);
        lengths.emplace(bottom, std::pair(top, length_of(stroke) + 8));
      }
      double& over = above[static_cast<std::size_t>(stroke.top)];
      double& under = below[static_cast<std::size_t>(stroke.bottom)];
      over = std::max(over, extent.after);
      under = std::max(under, extent.before);
    }
    y_.assign(rows, 0);
    for (std::size_t row = 1; row < rows; ++row) {
      y_[row] = y_[row - 1] + std::max<double>(pin_pitch, below[row - 1] + above[row] + 4);
      for (auto [each, end] = lengths.equal_range(static_cast<int>(row)); each != end; ++each)
        y_[row] = std::max(y_[row], y(each->second.first) + each->second.second);
    }
  }

  [[nodiscard]] double y(int row) const { return y_[static_cast<std::size_t>(row)]; }

  void draw_stroke(std::size_t k, std::vector<Box>& buses) {
    const Stroke& stroke = layout_.strokes[k];
    const Point top{1.0 * x_[k], y(stroke.top)};
    if (stroke.is == Stroke::Is::Box) return draw_box(stroke, top.x, buses);
    if (stroke.is == Stroke::Is::Lying) return draw_lying(k, buses);
    const Point bottom{top.x, y(stroke.bottom)};
    if (stroke.is == Stroke::Is::Elbow) {
      // Its end on the row of the lying rung is not on that row's node.
      const Stroke& lying = layout_.strokes[partner(k)];
      buses[lying.top == stroke.top ? stroke.to : stroke.from].include(
          lying.top == stroke.top ? bottom : top);
      return sheet_.wire({top, bottom});
    }
    buses[stroke.from].include(top);
    buses[stroke.to].include(bottom);
    if (stroke.is == Stroke::Is::Earth)
      return sheet_.earth(top, sheet_.leads[subnetwork_.leads[0]].domain);
    if (block_of(stroke) == nullptr) return sheet_.wire({top, bottom});
    control_of(stroke) ? draw_transistor(stroke, top, bottom, buses)
                       : draw_standing(stroke, top.x, buses);
  }

  void draw_transistor(const Stroke& stroke, Point top, Point bottom, std::vector<Box>& buses) {
    const std::size_t k = block_of(stroke)->lead;
    const Lead& lead = sheet_.leads[k];
    const std::size_t control = control_of(stroke).value_or(0);
    const double side = side_of_control(stroke);
    const Point centre{top.x, y(layout_.buses[control].row)};
    const Point pin = centre + Point{side * control_reach, 0};
    buses[control].include(pin);
    sheet_.terminal(plan_.nodes[control], pin);
    sheet_.terminal(plan_.nodes[stroke.from], top);
    sheet_.terminal(plan_.nodes[stroke.to], bottom);
    sheet_.wire({top, centre - Point{0, channel_reach}});
    sheet_.wire({centre + Point{0, channel_reach}, bottom});
    sheet_.begin(k, Purpose::Symbol);
    add_transistor(sheet_.picture, lead.type->glyph, centre,
                   plan_.nodes[stroke.from] == lead.pins[0].node ? 1 : -1, side);
    sheet_.begin(k, Purpose::Other);
    sheet_.write(lead.label, centre - Point{8 * side, 0}, side < 0 ? Anchor::Start : Anchor::End);
    sheet_.picture.meaning = {};
  }

  /// The other stroke of the same item, or this one if there is none.
  [[nodiscard]] std::size_t partner(std::size_t k) const {
    const auto& strokes = layout_.strokes;
    if (k > 0 && strokes[k - 1].place == strokes[k].place) return k - 1;
    return k + 1 < strokes.size() && strokes[k + 1].place == strokes[k].place ? k + 1 : k;
  }

  void draw_lying(std::size_t k, std::vector<Box>& buses) {
    const Stroke& stroke = layout_.strokes[k];
    const Point left{1.0 * x_[k], y(stroke.top)};
    const Point right = left + Point{1.0 * room_of(stroke).after, 0};
    if (const Block* const block = block_of(stroke))
      draw_block(sheet_, block->starting_at(plan_.nodes[stroke.from]), left, right);
    const std::size_t elbow = partner(k);
    const Point corner{1.0 * x_[elbow], left.y};
    if (elbow >= k) buses[stroke.from].include(left);
    if (elbow <= k) buses[stroke.to].include(right);
    if (elbow != k) sheet_.wire({corner, elbow < k ? left : right});
  }

  /// The arms of a leg are drawn at their rails, so that those of a bridge are level.
  void draw_standing(const Stroke& stroke, double x, std::vector<Box>& buses) {
    const auto span = free_span(stroke);
    double from = y(span.first) + (span.first > stroke.top ? 4 : 0);
    double to = y(span.second) - (span.second < stroke.bottom ? 4 : 0);
    if (stroke.item->is == GridItem::Is::Leg) {
      const double length = std::min(length_of(stroke), to - from);
      stroke.rung == stroke.item->rungs.data() ? to = from + length : from = to - length;
    }
    const auto all = branches(stroke);
    for (std::size_t k = 0; k < all.size(); ++k) {
      if (k > 0)
        x += extent_of(sheet_, all[k - 1], true).after + extent_of(sheet_, all[k], true).before;
      const Point top{x, y(stroke.top)};
      const Point bottom{x, y(stroke.bottom)};
      if (from > top.y) sheet_.wire({top, {x, from}});
      draw_block(sheet_, all[k], {x, from}, {x, to});
      if (to < bottom.y) sheet_.wire({{x, to}, bottom});
      buses[stroke.from].include(top);
      buses[stroke.to].include(bottom);
    }
  }

  void draw_box(const Stroke& stroke, double x, std::vector<Box>& buses) {
    const std::size_t k = stroke.item->lead;
    const Lead& lead = sheet_.leads[k];
    const Box box{x, y(stroke.top) - 18, x + box_width(stroke), y(stroke.bottom) + 18};
    sheet_.begin(k, Purpose::Symbol);
    sheet_.picture.rectangle(box, {.fill = colours::faint});
    for (std::size_t j = 0; j < lead.pins.size(); ++j) {
      const std::size_t pin = stroke.item->pins[j];
      const bool left = is_on_left(pin, stroke);
      const Point at{left ? box.left : box.right, y(layout_.buses[pin].row)};
      buses[pin].include(at);
      sheet_.terminal(lead.pins[j].node, at);
      sheet_.picture.text({at + Point{left ? 5.0 : -5.0, 0}, lead.pins[j].name,
                           left ? Anchor::Start : Anchor::End, 11});
    }

    sheet_.begin(k, Purpose::Other);
    sheet_.write_above(lead.label, {box.centre().x, box.top - 3});
    sheet_.picture.meaning = {};
    sheet_.centres[k] = {is_exit(stroke) ? box.right : box.left, box.centre().y};
  }

  Sheet& sheet_;
  const Subnetwork& subnetwork_;
  GridPlan plan_;
  Arrangement layout_;
  std::vector<int> x_;     // of each stroke
  std::vector<double> y_;  // of each row
};

}  // namespace

std::unique_ptr<StageLayout> grid(Sheet& sheet, const Subnetwork& subnetwork) {
  return std::make_unique<Grid>(sheet, subnetwork);
}

}  // namespace galvo::drawing
