// A circuit's nodes go along one line, with the rail below. What joins a node to the rail hangs
// from it; what joins neighbours lies on the line; and all else goes over the top, on tracks.

#include <algorithm>

#include "graphics/schematic/blocks.hpp"
#include "graphics/schematic/stage.hpp"

namespace galvo::drawing {
namespace {

using namespace picture;

/// How deeply parallel groups are nested in it.
std::size_t steps_in(const Block& block) {
  std::size_t most = 0;
  for (const Block& part : block.parts) most = std::max(most, steps_in(part));
  return most + (block.kind == Block::Kind::Parallel ? 1 : 0);
}

class Ladder : public StageLayout {
 public:
  Ladder(Sheet& sheet, const Subnetwork& subnetwork)
      : sheet_(sheet), network_(sheet.network), subnetwork_(subnetwork) {
    std::vector<Block> blocks;
    blocks.reserve(subnetwork.leads.size());
    for (const std::size_t k : subnetwork.leads)
      blocks.push_back({sheet.leads[k].a, sheet.leads[k].b, Block::Kind::Single, k});
    const auto grounded = [](const Block& block) { return block.touches(ground); };
    if (subnetwork.amplifiers.empty() && std::ranges::none_of(blocks, grounded))
      rail_ = blocks[0].to;
    std::set<NodeId> kept = {rail_};
    std::vector<std::pair<NodeId, NodeId>> joins;
    for (const PartId part : subnetwork.amplifiers) {
      for (const NodeId pin :
           {network_.port(part, 0).first, network_.port(part, 0).second, output(part)}) {
        kept.insert(pin);
        if (pin != rail_) joins.emplace_back(pin, output(part));
      }
    }
    NodeId start = joins.empty() ? 0 : joins[0].first;
    if (!blocks.empty()) {
      const Block first = blocks[0];
      start = first.to == rail_ ? first.from : first.to;
      kept.insert({first.from, first.to});
      blocks.erase(blocks.begin());
      reduce(blocks, kept);
      blocks.insert(blocks.begin(), first);
    }
    for (const Block& block : blocks) {
      // A node that only the rail leads to is joined to itself, so that it still gets a post.
      const NodeId from = block.from == rail_ ? block.to : block.from;
      joins.emplace_back(from, block.to == rail_ ? from : block.to);
    }
    for (const NodeId node : line_up(start, joins)) posts_.push_back({node});
    for (const PartId part : subnetwork.amplifiers) post(output(part)).amplifier = part;
    for (const Block& block : blocks) assign(block);
    while (unfold_last()) {
    }
  }

  [[nodiscard]] bool can_face(Edge edge) const override {
    const auto& wanted = edge == Edge::Left ? subnetwork_.entry : subnetwork_.exit;
    const auto& shunts = (edge == Edge::Left ? posts_.front() : posts_.back()).shunts;
    return !shunts.empty() &&
           (edge == Edge::Left ? shunts.front() : shunts.back()).leads() == wanted &&
           wanted.size() == 1;
  }

  /// A second ladder that hangs from the line would go down in steps. Each past the first counts.
  [[nodiscard]] std::size_t detours() const override {
    std::size_t steps = 1;
    for (const Post& each : posts_) {
      for (const Block& shunt : each.shunts) steps = std::max(steps, steps_in(shunt));
    }
    return overpasses_.size() + steps - 1;
  }

  void draw() override {
    for (const Post& each : posts_) {
      for (const Block& shunt : each.shunts)
        line_ = std::min(line_, -extent_of(sheet_, shunt, true).length);
    }
    space_out(0);
    Box rail;
    for (std::size_t k = 0; k < posts_.size(); ++k) {
      const Post& each = posts_[k];
      if (each.last() > each.first()) sheet_.wire({{each.first(), line_}, {each.last(), line_}});
      sheet_.name(each.node, {each.first(), line_});
      for (std::size_t j = 0; j < each.shunts.size(); ++j) {
        draw_block(sheet_, each.shunts[j], {each.columns[j], line_}, {each.columns[j], 0});
        rail.include(Point{each.columns[j], 0});
      }
      if (each.amplifier) draw_amplifier(k, *each.amplifier);
      if (!each.series) continue;
      draw_block(sheet_, *each.series, {posts_[k - 1].last(), line_}, {each.first(), line_});
      skyline_.push_back({posts_[k - 1].last(),
                          line_ - extent_of(sheet_, *each.series, false).after, each.first(), 0});
    }
    draw_tracks();
    if (rail.empty()) return;
    sheet_.wire({{rail.left, 0}, {rail.right, 0}});
    if (rail_ == ground) return earth({rail.left, 0});
    sheet_.name(rail_, {rail.left, 0});
  }

 private:
  /// An overpass ends this far from the risers that it crosses, so that it does not join them.
  static constexpr double inset = 6;

  /// A node on the line, and what leads to it from the one before.
  struct Post {
    NodeId node = 0;
    std::vector<Block> shunts = {};
    std::optional<Block> series = {};
    std::optional<PartId> amplifier = {};
    double room = 0;  // just before it, that no riser crosses
    std::vector<double> columns = {};

    [[nodiscard]] double first() const { return columns.front(); }
    [[nodiscard]] double last() const { return columns.back(); }
  };
  /// A block over the top. It stands in the room of a post.
  struct Overpass {
    Block block;
    std::size_t post = 0;
  };
  struct Track {
    Point from;
    Point to;
    const Overpass* overpass = nullptr;
  };

  [[nodiscard]] NodeId output(PartId part) const { return network_.port(part, 1).first; }
  [[nodiscard]] std::size_t place(NodeId node) const {
    return static_cast<std::size_t>(std::ranges::find(posts_, node, &Post::node) - posts_.begin());
  }
  Post& post(NodeId node) { return posts_[place(node)]; }

  void earth(Point at) { sheet_.earth(at, network_.domains[posts_[0].node]); }

  /// Whether the block holds half of a coupling that leads on to a later stage.
  [[nodiscard]] bool leads_on(const Block& block) const {
    return std::ranges::any_of(
        block.leads(), [&](std::size_t k) { return std::ranges::count(subnetwork_.exit, k) > 0; });
  }

  void assign(const Block& given) {
    if (given.touches(rail_)) {
      const Block block = given.starting_at(given.to == rail_ ? given.from : given.to);
      auto& shunts = post(block.from).shunts;
      const auto before = std::ssize(shunts);
      if (block.kind != Block::Kind::Parallel) return shunts.push_back(block);
      shunts.insert(shunts.end(), block.parts.begin(), block.parts.end());
      std::stable_partition(shunts.begin() + before, shunts.end(),
                            [&](const Block& each) { return !leads_on(each); });
      return;
    }
    const std::size_t first = std::min(place(given.from), place(given.to));
    const std::size_t last = std::max(place(given.from), place(given.to));
    const Block block = given.starting_at(posts_[first].node);
    Post& host = posts_[(first + last + 1) / 2];
    const bool level = last == first + 1 && !host.series && !host.amplifier;
    host.room =
        std::max(host.room, extent_of(sheet_, block, false).length + (level ? 0 : 2 * inset));
    if (level) {
      host.series = block;
    } else {
      overpasses_.push_back({block, place(host.node)});
    }
  }

  /// A whole ladder reduces to one shunt. Its longest branch is laid along the line again.
  bool unfold_last() {
    auto& shunts = posts_.back().shunts;
    const auto rank = [&](const Block& block) {
      const bool chain = block.kind == Block::Kind::Series;
      return std::pair(chain && leads_on(block), chain ? block.leads().size() : 0);
    };
    const auto longest = std::ranges::max_element(shunts, {}, rank);
    if (longest == shunts.end() || rank(*longest).second == 0 ||
        std::ranges::count(shunts, rank(*longest), rank) > 1)
      return false;
    const Block chain = std::move(*longest);
    shunts.erase(longest);
    for (const Block& link : chain.parts) {
      if (link.to != rail_) posts_.push_back({link.to});
      assign(link);
    }
    return true;
  }

  void space_out(double x) {
    double label = 0;  // of the last column, to its right
    for (Post& each : posts_) {
      if (each.amplifier) each.room = std::max(each.room, 96.0);
      const double before =
          each.shunts.empty() ? 0 : extent_of(sheet_, each.shunts[0], true).before;
      if (each.amplifier) {
        x += label + 44 + each.room;
      } else if (&each != posts_.data()) {
        x += std::max({each.room, label + before, 50.0});
      }
      label = 0;
      for (const Block& shunt : each.shunts) {
        const Sheet::Extent extent = extent_of(sheet_, shunt, true);
        if (!each.columns.empty()) x += label + extent.before;
        each.columns.push_back(x);
        label = extent.after;
      }
      if (each.columns.empty()) each.columns = {x};
    }
  }

  void draw_amplifier(std::size_t k, PartId part) {
    const Post& out = posts_[k];
    const double back = out.first() - out.room + 10;
    const Point tip{back + 56, line_};
    const auto [plus, minus] = network_.port(part, 0);
    // A grounded input goes below, and one that comes over the top goes above.
    const auto depth = [&](NodeId node) {
      return node == rail_ ? 2 : k > 0 && node == posts_[k - 1].node ? 1 : 0;
    };
    const bool plus_above = depth(plus) < depth(minus);
    Picture& picture = sheet_.picture;
    const std::string name(network_.part_names[part]);
    picture.meaning = {Purpose::Symbol, sheet_.leads.size() + part, {}, name};
    picture.polygon({{back, line_ - 28}, {back, line_ + 28}, tip});
    for (const bool positive : {true, false})
      picture.text({{back + 10, line_ + (positive == plus_above ? -12 : 12)},
                    positive ? "+" : "−",
                    Anchor::Middle});
    picture.meaning = {.part = name};
    sheet_.write({shortened(name, 10)}, {back + 4, line_ + 38}, Anchor::Start);
    picture.meaning = {};
    sheet_.terminal(out.node, tip);
    sheet_.wire({tip, {out.first(), line_}});
    skyline_.push_back({back - 32, line_ - 28, out.first(), 0});
    for (const bool above : {true, false}) {
      const NodeId node = above == plus_above ? plus : minus;
      const Point pin{back, line_ + (above ? -12 : 12)};
      const Point stub{back - (above ? 14 : 26), pin.y};
      sheet_.terminal(node, pin);
      sheet_.wire({pin, stub});
      if (depth(node) == 2) {
        sheet_.wire({stub, {stub.x, line_ + 24}});
        earth({stub.x, line_ + 24});
      } else if (depth(node) == 1) {
        sheet_.wire({stub, {stub.x, line_}, {posts_[k - 1].last(), line_}});
      } else if (place(node) < k) {
        tracks_.push_back({{post(node).last(), line_}, stub});
      } else {
        tracks_.push_back({stub, {post(node).first(), line_}});
      }
    }
  }

  void draw_tracks() {
    for (const Overpass& each : overpasses_)
      tracks_.push_back(
          {{post(each.block.from).last(), line_}, {post(each.block.to).first(), line_}, &each});
    std::ranges::stable_sort(tracks_, {},
                             [](const Track& track) { return track.to.x - track.from.x; });
    for (const auto& [from, to, overpass] : tracks_) {
      double y = line_ - 14;
      for (const Box& below : skyline_) {
        if (below.left < to.x && from.x < below.right) y = std::min(y, below.top);
      }
      if (overpass == nullptr) {
        y -= 16;
        sheet_.wire({from, {from.x, y}, {to.x, y}, to});
        skyline_.push_back({from.x, y, to.x, 0});
        continue;
      }
      const Sheet::Extent extent = extent_of(sheet_, overpass->block, false);
      const Post& host = posts_[overpass->post];
      y -= extent.before + 6;
      const Point start{host.first() - host.room + inset, y};
      const Point end{host.first() - inset, y};
      sheet_.wire({from, {from.x, y}, start});
      draw_block(sheet_, overpass->block, start, end);
      sheet_.wire({end, {to.x, y}, to});
      skyline_.insert(skyline_.end(),
                      {{from.x, y, to.x, 0}, {start.x, y - extent.after, end.x, 0}});
    }
  }

  Sheet& sheet_;
  const Network& network_;
  const Subnetwork& subnetwork_;
  NodeId rail_ = ground;
  std::vector<Post> posts_;
  std::vector<Overpass> overpasses_;
  std::vector<Track> tracks_;
  std::vector<Box> skyline_;  // what stands on the line or above it
  double line_ = -112;
};

}  // namespace

std::unique_ptr<StageLayout> ladder(Sheet& sheet, const Subnetwork& subnetwork) {
  return std::make_unique<Ladder>(sheet, subnetwork);
}

}  // namespace galvo::drawing
