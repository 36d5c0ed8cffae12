#include "graphics/schematic/bias_columns.hpp"

#include <algorithm>

namespace galvo::drawing {
namespace {

/// Follows steady currents through the blocks that no column has yet.
class CurrentTracer {
 public:
  CurrentTracer(const std::vector<Lead>& leads, const BiasColumns& rails, std::vector<Block> blocks)
      : left(std::move(blocks)), leads_(leads), rails_(rails) {}

  [[nodiscard]] bool is_transistor(const Block& block) const {
    return block.kind == Block::Kind::Single && leads_[block.lead].type->is(Behaviour::Transistor);
  }

  /// The block, which runs downward, with the shortest ways from its ends to the rails.
  std::vector<Block> column_through(std::size_t k, NodeId top) {
    const Block middle = left[k].starting_at(top);
    left.erase(left.begin() + static_cast<long>(k));
    std::set<NodeId> passed = {middle.from, middle.to};
    std::vector<Block> column = take(way_to_rail(middle.from, true, passed), middle.from);
    std::ranges::reverse(column);
    for (Block& each : column) {
      each = each.starting_at(each.to);
      passed.insert(each.from);
    }
    column.push_back(middle);
    std::ranges::copy(take(way_to_rail(middle.to, false, passed), middle.to),
                      std::back_inserter(column));
    return column;
  }

  /// Whether it starts a chain from rail to rail, as the top of a divider does.
  [[nodiscard]] bool starts_divider(const Block& block, NodeId rail) const {
    const NodeId end = block.starting_at(rail).to;
    return block.touches(rail) && length(block, rail, false) > 0 && !rails_.is_rail(end) &&
           !way_to_rail(end, false, {rail, end}).empty();
  }

  std::vector<Block> left;

 private:
  /// What a step costs, or 0 if it cannot be taken. A coil below leads to a load, and a diode that
  /// points up only catches a coil's current.
  [[nodiscard]] int length(const Block& block, NodeId from, bool upward) const {
    if (is_transistor(block)) return (block.to == from) == upward ? 1 : 0;
    int least = 0;
    for (const std::size_t k : block.leads()) {
      const Lead& lead = leads_[k];
      const bool coil = lead.type->is(Behaviour::ThroughStore);
      if (lead.type->is(Behaviour::AcrossStore) || lead.type->is(Behaviour::AcrossSource) ||
          (coil && !upward))
        continue;
      const int own = lead.type->glyph == Glyph::Diode && (lead.a == from) == upward ? 8 : 3;
      least = least == 0 ? own : std::min(least, own);
    }
    return least;
  }

  /// By Dijkstra's method. It is empty if there is none, or if it is one coil: that lies, as in a
  /// boost converter.
  [[nodiscard]] std::vector<std::size_t> way_to_rail(NodeId start, bool upward,
                                                     std::set<NodeId> passed) const {
    if (rails_.is_rail(start)) return {};
    const std::set<NodeId>& goal = upward ? rails_.upper : rails_.lower;
    constexpr int short_of_the_rail = 20;  // ground will do, between two rails
    std::multimap<int, std::pair<NodeId, std::vector<std::size_t>>> front = {{0, {start, {}}}};
    passed.erase(start);
    while (!front.empty()) {
      const int distance = front.begin()->first;
      const auto [node, way] = front.extract(front.begin()).mapped();
      if (goal.contains(node) || (node == ground && !upward)) {
        const Block& first = left[way[0]];
        const bool choke = way.size() == 1 && first.kind == Block::Kind::Single &&
                           leads_[first.lead].type->is(Behaviour::ThroughStore);
        return choke ? std::vector<std::size_t>() : way;
      }
      if (rails_.is_rail(node) || !passed.insert(node).second) continue;
      for (std::size_t k = 0; k < left.size(); ++k) {
        const int step = left[k].touches(node) ? length(left[k], node, upward) : 0;
        const NodeId next = left[k].from == node ? left[k].to : left[k].from;
        if (step == 0 || passed.contains(next)) continue;
        const int more = next == ground && !goal.contains(ground) ? short_of_the_rail : 0;
        front.emplace(distance + step + more, std::pair(next, way))->second.second.push_back(k);
      }
    }
    return {};
  }

  std::vector<Block> take(std::vector<std::size_t> way, NodeId from) {
    std::vector<Block> chain;
    for (const std::size_t k : way) from = chain.emplace_back(left[k].starting_at(from)).to;
    std::ranges::sort(way, std::greater());
    for (const std::size_t k : way) left.erase(left.begin() + static_cast<long>(k));
    return chain;
  }

  const std::vector<Lead>& leads_;
  const BiasColumns& rails_;
};

/// Of each node that a constant source holds against ground, and that is no mere input: its
/// voltage, and that source.
std::multimap<double, Block> held_nodes(const Sheet& sheet, const Subnetwork& subnetwork) {
  std::multimap<double, Block> held;
  for (const std::size_t k : subnetwork.leads) {
    const Lead& source = sheet.leads[k];
    if (!source.type->is(Behaviour::AcrossSource) || std::min(source.a, source.b) != ground)
      continue;
    const NodeId node = std::max(source.a, source.b);
    const double voltage =
        (source.b == ground ? 1 : -1) * sheet.network.constant(source.part, "value").value_or(0);
    const bool feeds = std::ranges::any_of(subnetwork.leads, [&](std::size_t j) {
      const Lead& lead = sheet.leads[j];
      return lead.pins.empty() ? j != k && (lead.a == node || lead.b == node)
                               : lead.pins.front().node == node || lead.pins.back().node == node;
    });
    if (feeds && voltage != 0)
      held.emplace(voltage, Block{source.a, source.b, Block::Kind::Single, k}.starting_at(
                                voltage > 0 ? node : ground));
  }
  return held;
}

}  // namespace

Channel channel_of(const Lead& transistor) {
  const Glyph glyph = transistor.type->glyph;
  const bool n_type = glyph == Glyph::Npn || glyph == Glyph::NJfet || glyph == Glyph::Nmos;
  return {transistor.pins[n_type ? 0 : 2].node, transistor.pins[1].node,
          transistor.pins[n_type ? 2 : 0].node};
}

std::vector<Block> supplies_of(const Sheet& sheet, const Subnetwork& subnetwork) {
  const auto held = held_nodes(sheet, subnetwork);
  std::vector<Block> supplies;
  if (!held.empty() && held.rbegin()->first > 0) supplies.push_back(held.rbegin()->second);
  if (!held.empty() && held.begin()->first < 0) supplies.push_back(held.begin()->second);
  return supplies;
}

BiasColumns::BiasColumns(const Sheet& sheet, const Subnetwork& subnetwork,
                         std::vector<Block>& blocks) {
  for (const Block& supply : supplies_of(sheet, subnetwork))
    supply.to == ground ? upper.insert(supply.from) : lower.insert(supply.to);
  if (lower.empty()) lower = {ground};
  if (upper.empty() && !lower.contains(ground)) upper = {ground};
  for (const std::size_t k : subnetwork.leads) {
    if (!sheet.leads[k].type->is(Behaviour::Transistor)) continue;
    const Channel own = channel_of(sheet.leads[k]);
    blocks.push_back({own.top, own.bottom, Block::Kind::Single, k});
  }
  CurrentTracer tracer(sheet.leads, *this, std::move(blocks));
  const auto next = [&](const auto& wanted) {
    return static_cast<std::size_t>(std::ranges::find_if(tracer.left, wanted) -
                                    tracer.left.begin());
  };
  const auto transistor = [&](const Block& each) { return tracer.is_transistor(each); };
  for (std::size_t k = next(transistor); k < tracer.left.size(); k = next(transistor))
    columns.push_back(tracer.column_through(k, tracer.left[k].from));
  for (const NodeId rail : upper) {
    const auto starts = [&](const Block& each) { return tracer.starts_divider(each, rail); };
    for (std::size_t k = next(starts); k < tracer.left.size(); k = next(starts))
      columns.push_back(tracer.column_through(k, rail));
  }
  blocks = std::move(tracer.left);
}

}  // namespace galvo::drawing
