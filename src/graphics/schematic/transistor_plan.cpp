// The items of a grid that has transistors. The supplies are at the left, and a signal goes from
// there to the right, through columns that hang between the rails.

#include <algorithm>
#include <numeric>

#include "graphics/schematic/bias_columns.hpp"
#include "graphics/schematic/grid_plan.hpp"

namespace galvo::drawing {
namespace {

class TransistorPlanner {
 public:
  TransistorPlanner(const Sheet& sheet, const Subnetwork& subnetwork)
      : leads_(sheet.leads),
        subnetwork_(subnetwork),
        supplies_(supplies_of(sheet, subnetwork)),
        blocks_(other_blocks()),
        bias_(sheet, subnetwork, blocks_) {}

  GridPlan run() {
    plan_.has_entry = !subnetwork_.entry.empty();
    add_edge(subnetwork_.entry);
    if (!supplies_.empty()) plan_.items.push_back(stack_of(supplies_, false));
    while (!bias_.columns.empty()) add_column(0);
    for (const std::size_t k : subnetwork_.leads) {
      if (is_box(k) && !is_at_edge(k)) plan_.add_box(k, leads_[k], places_);
    }
    for (const Block& block : blocks_) add_part(block);
    if (!subnetwork_.exit.empty()) plan_.exit = plan_.items.size();
    add_edge(subnetwork_.exit);
    if (places_.contains(ground))
      plan_.items.push_back({.is = GridItem::Is::Earth, .pins = {node(ground)}, .pull = 1});
    rank();
    return std::move(plan_);
  }

 private:
  static constexpr int upside_down = 400;

  [[nodiscard]] bool is_transistor(const Block& block) const {
    return block.kind == Block::Kind::Single && leads_[block.lead].type->is(Behaviour::Transistor);
  }
  [[nodiscard]] bool is_box(std::size_t k) const {
    return !leads_[k].pins.empty() && !leads_[k].type->is(Behaviour::Transistor);
  }
  [[nodiscard]] bool is_at_edge(std::size_t k) const {
    return std::ranges::count(subnetwork_.entry, k) + std::ranges::count(subnetwork_.exit, k) > 0;
  }

  /// Only parts in parallel are kept together.
  [[nodiscard]] std::vector<Block> other_blocks() const {
    std::vector<Block> blocks;
    std::set<NodeId> nodes;
    for (const std::size_t k : subnetwork_.leads) {
      if (!leads_[k].pins.empty() || is_at_edge(k) ||
          std::ranges::count(supplies_, k, &Block::lead) > 0)
        continue;
      blocks.push_back({leads_[k].a, leads_[k].b, Block::Kind::Single, k});
      nodes.insert({leads_[k].a, leads_[k].b});
    }
    reduce(blocks, nodes);
    return blocks;
  }

  std::size_t node(NodeId id) { return plan_.node(id, places_); }

  /// Between two rails, ground has no wire: each part that meets it has an earth of its own.
  [[nodiscard]] bool has_own_earth(const Block& block) const {
    return block.to == ground && supplies_.size() > 1;
  }

  [[nodiscard]] static int columns_of(const Block& block) {
    return block.kind == Block::Kind::Parallel ? static_cast<int>(block.parts.size()) : 1;
  }

  GridItem stack_of(const std::vector<Block>& chain, bool may_be_earthed) {
    GridItem item{GridItem::Is::Stack};
    for (const Block& block : chain) {
      const bool earthed = may_be_earthed && has_own_earth(block) && &block == &chain.back();
      const std::size_t top = node(block.from);
      const std::size_t bottom =
          earthed || block.to == block.from ? plan_.add_node(block.to) : node(block.to);
      if (earthed) item.pins = {bottom};
      item.rungs.push_back({top, bottom, block, {.inverted = upside_down}, columns_of(block)});
      if (is_transistor(block))
        item.rungs.back().control = plan_.add_node(channel_of(leads_[block.lead]).control);
    }
    return item;
  }

  void add_edge(const std::vector<std::size_t>& some) {
    const auto box = std::ranges::find_if(some, [&](std::size_t k) { return is_box(k); });
    if (box != some.end()) return plan_.add_box(*box, leads_[*box], places_);
    if (some.empty()) return;
    GridItem item{GridItem::Is::Stack};
    for (const std::size_t k : some) {
      const Block own = downward({leads_[k].a, leads_[k].b, Block::Kind::Single, k});
      item.rungs.push_back({node(own.from), node(own.to), own, {.inverted = 12}});
    }
    plan_.items.push_back(std::move(item));
  }

  [[nodiscard]] Block downward(const Block& block) const {
    const auto height = [&](NodeId id) {
      return bias_.upper.contains(id) ? 2 : bias_.lower.contains(id) ? -2 : id == ground ? -1 : 0;
    };
    return height(block.to) > height(block.from) ? block.starting_at(block.to) : block;
  }

  /// What meets a rail stands, but for a choke. What passes the signal on lies.
  void add_part(const Block& given) {
    const Block block = downward(given);
    if (has_own_earth(block)) return plan_.items.push_back(stack_of({block}, true));
    const Lead& lead = leads_[block.leads()[0]];
    const bool choke = lead.type->is(Behaviour::ThroughStore) && block.to != ground;
    Rung::Dislikes dislikes{.lying = 20 * (columns_of(block) - 1)};
    if (!choke && (bias_.is_rail(block.from) || bias_.is_rail(block.to))) {
      dislikes = {.lying = 100, .inverted = 100};
    } else if (lead.type->is_source()) {
      dislikes = {.lying = 20, .inverted = 20};
    } else {
      dislikes.standing = 45;
    }
    plan_.items.push_back(
        {GridItem::Is::Part,
         {{node(block.from), node(block.to), block, dislikes, columns_of(block)}}});
  }

  /// Adds what leads to a node, the furthest first. That ends at a rail or at a transistor's
  /// column.
  void add_upstream(NodeId id) {
    if (bias_.is_rail(id) || !fed_.insert(id).second) return;
    const auto column = std::ranges::find_if(bias_.columns, [&](const std::vector<Block>& each) {
      return std::ranges::any_of(each, [&](const Block& block) { return block.touches(id); });
    });
    const bool driven =
        column != bias_.columns.end() &&
        std::ranges::any_of(*column, [&](const Block& block) { return is_transistor(block); });
    if (driven) return add_column(static_cast<std::size_t>(column - bias_.columns.begin()));
    std::vector<Block> divider;
    if (column != bias_.columns.end()) {
      divider = std::move(*column);
      bias_.columns.erase(column);
    }
    const auto own = std::ranges::stable_partition(
        blocks_, [&](const Block& block) { return !block.touches(id); });
    const std::vector<Block> parts(own.begin(), own.end());
    blocks_.erase(own.begin(), own.end());
    for (const Block& block : parts) {
      add_upstream(block.starting_at(id).to);
      add_part(block);
    }
    if (!divider.empty()) plan_.items.push_back(stack_of(divider, true));
  }

  void add_wire(std::size_t from, std::size_t to) {
    plan_.items.push_back({GridItem::Is::Part, {{from, to, {}, {.standing = 6}}}});
  }

  void add_column(std::size_t k) {
    const std::vector<Block> chain = std::move(bias_.columns[k]);
    bias_.columns.erase(bias_.columns.begin() + static_cast<long>(k));
    for (const Block& block : chain) fed_.insert({block.from, block.to});
    for (const Block& block : chain) {
      if (is_transistor(block)) add_upstream(channel_of(leads_[block.lead]).control);
    }
    GridItem item = stack_of(chain, true);
    for (std::size_t j = 0; j < chain.size(); ++j) {
      const Rung& rung = item.rungs[j];
      if (chain[j].from == chain[j].to) add_wire(rung.b, rung.a);
      if (!rung.control) continue;
      // The base of a mirror's output is joined straight to that of its diode.
      const NodeId control = plan_.nodes[*rung.control];
      const auto key = std::pair(control, leads_[chain[j].lead].type->glyph);
      add_wire(*rung.control, diodes_.contains(key) ? diodes_.at(key) : node(control));
      if (chain[j].touches(control)) diodes_.emplace(key, *rung.control);
    }
    plan_.items.push_back(std::move(item));
  }

  /// By the heights that the nodes would take if each rung were a spring, and the rails were held.
  /// Each control is then brought between the ends of its channel.
  void rank() {
    constexpr int sweeps = 200;
    std::vector<std::vector<std::size_t>> neighbours(plan_.nodes.size());
    const auto join = [&](std::size_t a, std::size_t b) {
      neighbours[a].push_back(b);
      neighbours[b].push_back(a);
    };
    std::vector<const Rung*> channels;
    for (const GridItem& item : plan_.items) {
      for (const Rung& rung : item.rungs) {
        for (int stiffness = item.is == GridItem::Is::Stack ? 4 : 1; stiffness > 0; --stiffness)
          join(rung.a, rung.b);
        if (!rung.control) continue;
        const std::size_t control = rung.control.value_or(0);
        channels.push_back(&rung);
        for (const std::size_t end : {rung.a, rung.b, rung.a, rung.b}) join(control, end);
      }
    }
    std::vector<long> depths(plan_.nodes.size(),
                             0);  // whole numbers, so that every machine finds the same
    constexpr long rail = 1'000'000;
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      for (std::size_t k = 0; k < depths.size(); ++k) {
        long sum = 0;
        for (const std::size_t other : neighbours[k]) sum += depths[other];
        const NodeId id = plan_.nodes[k];
        depths[k] = bias_.upper.contains(id)   ? -rail
                    : bias_.lower.contains(id) ? rail
                    : id == ground             ? rail / 2
                                               : sum / std::max<long>(1, std::ssize(neighbours[k]));
      }
    }
    auto& ranking = plan_.ranking;
    ranking.resize(depths.size());
    std::iota(ranking.begin(), ranking.end(), 0);
    std::ranges::stable_sort(ranking, {}, [&](std::size_t k) { return depths[k]; });
    for (const Rung* rung : channels) {
      const std::size_t control = rung->control.value_or(0);
      const auto [first, last] =
          std::minmax({std::ranges::find(ranking, rung->a), std::ranges::find(ranking, rung->b)});
      const auto own = std::ranges::find(ranking, control);
      if (own < first) std::rotate(own, own + 1, first + 1);
      if (own > last) std::rotate(last, own, own + 1);
    }
  }

  const std::vector<Lead>& leads_;
  const Subnetwork& subnetwork_;
  std::vector<Block> supplies_;
  std::vector<Block> blocks_;  // that are in no column, and not yet placed
  BiasColumns bias_;
  std::set<NodeId> fed_;  // whose upstream parts are placed
  std::map<std::pair<NodeId, Glyph>, std::size_t>
      diodes_;  // the controls of transistors that are wired as such
  std::map<NodeId, std::size_t> places_;
  GridPlan plan_;
};

}  // namespace

GridPlan plan_transistors(const Sheet& sheet, const Subnetwork& subnetwork) {
  return TransistorPlanner(sheet, subnetwork).run();
}

}  // namespace galvo::drawing
