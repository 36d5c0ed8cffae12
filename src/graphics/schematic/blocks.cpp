#include "graphics/schematic/blocks.hpp"

#include <algorithm>
#include <utility>

namespace galvo::drawing {
namespace {

using Extent = Sheet::Extent;
using Blocks = std::vector<Block>;

/// Between the ends of a block and the bars that join its branches.
constexpr double neck = 22;

Block combine(Block::Kind kind, const Block& first, const Block& second) {
  Block whole{first.from, second.to, kind};
  for (const Block* each : {&first, &second}) {
    if (each->kind != kind) whole.parts.push_back(*each);
    if (each->kind == kind)
      whole.parts.insert(whole.parts.end(), each->parts.begin(), each->parts.end());
  }
  return whole;
}

bool replace(Blocks& blocks, std::vector<std::size_t> places, Block whole) {
  std::ranges::sort(places);
  blocks[places[0]] = std::move(whole);
  for (std::size_t k = places.size(); k-- > 1;)
    blocks.erase(blocks.begin() + static_cast<long>(places[k]));
  return true;
}

bool merge_parallel(Blocks& blocks) {
  for (std::size_t k = 0; k < blocks.size(); ++k) {
    for (std::size_t j = 0; j < k; ++j) {
      if (blocks[k].touches(blocks[j].from) && blocks[k].touches(blocks[j].to))
        return replace(
            blocks, {j, k},
            combine(Block::Kind::Parallel, blocks[j], blocks[k].starting_at(blocks[j].from)));
    }
  }
  return false;
}

bool merge_round_a_node(Blocks& blocks, const std::set<NodeId>& kept) {
  std::map<NodeId, std::map<NodeId, std::size_t>> neighbours;  // with the block that leads there
  for (std::size_t k = 0; k < blocks.size(); ++k) {
    if (!kept.contains(blocks[k].from)) neighbours[blocks[k].from][blocks[k].to] = k;
    if (!kept.contains(blocks[k].to)) neighbours[blocks[k].to][blocks[k].from] = k;
  }
  for (const auto& [node, near] : neighbours) {
    if (near.size() != 2) continue;
    const auto [start, first] = *near.begin();
    const std::size_t second = near.rbegin()->second;
    return replace(blocks, {first, second},
                   combine(Block::Kind::Series, blocks[first].starting_at(start),
                           blocks[second].starting_at(node)));
  }
  for (const auto& [left, near] : neighbours) {
    for (const auto& [right, cross] : near) {
      if (near.size() != 3 || !neighbours.contains(right)) continue;
      auto own = near;
      auto others = neighbours.at(right);
      own.erase(right);
      others.erase(left);
      if (!std::ranges::equal(own, others, [](auto a, auto b) { return a.first == b.first; }))
        continue;
      const NodeId top = own.begin()->first;
      const NodeId bottom = own.rbegin()->first;
      return replace(
          blocks, {own[top], own[bottom], others[top], others[bottom], cross},
          {top,
           bottom,
           Block::Kind::Bridge,
           0,
           {blocks[own[top]].starting_at(top), blocks[own[bottom]].starting_at(left),
            blocks[others[top]].starting_at(top), blocks[others[bottom]].starting_at(right),
            blocks[cross].starting_at(left)}});
    }
  }
  return false;
}

/// An upright bridge of four plain arms is a diamond, as Wheatstone's is.
bool is_diamond(const Sheet& sheet, const Block& block, bool upright) {
  const auto plain = [&](const Block& arm) {
    const Glyph glyph = sheet.leads[arm.lead].type->glyph;
    return arm.kind == Block::Kind::Single && !sheet.leads[arm.lead].coupling &&
           (glyph == Glyph::Resistor || glyph == Glyph::Capacitor || glyph == Glyph::Inductor);
  };
  return upright && block.kind == Block::Kind::Bridge &&
         std::all_of(block.parts.begin(), block.parts.begin() + 4, plain);
}

/// Measures a block, and knows where its parts go.
struct Measured {
  Measured(const Sheet& sheet, const Block& block, bool upright) {
    if (block.kind == Block::Kind::Single) whole = sheet.extent(block.lead, upright);
    for (std::size_t k = 0; k < block.parts.size(); ++k)
      parts.push_back(extent_of(sheet, block.parts[k],
                                upright != (block.kind == Block::Kind::Bridge && k == 4)));
    if (block.kind == Block::Kind::Series) {
      for (const Extent& each : parts)
        whole = {whole.length + each.length, std::max(whole.before, each.before),
                 std::max(whole.after, each.after)};
    } else if (block.kind == Block::Kind::Parallel) {
      for (const Extent& each : parts) {
        offsets.push_back(offsets.empty() ? 0 : whole.after + each.before);
        whole = {std::max(whole.length, each.length + 2 * neck), parts[0].before,
                 offsets.back() + each.after};
      }
    } else if (is_diamond(sheet, block, upright)) {
      band =
          2 * std::ceil((parts[4].length / 2 + std::max(parts[4].before, parts[4].after) + 8) / 2);
      double words = 0;
      for (std::size_t k = 0; k < 4; ++k)
        words = std::max({words, parts[k].before, parts[k].after});
      const double side = std::max(band + 44, band / 2 + words + 14);
      whole = {2 * (neck + band), side, side};
    } else if (block.kind == Block::Kind::Bridge) {
      const auto most = [&](std::size_t k, auto member) {
        return std::max(parts[k].*member, parts[k + 1].*member);
      };
      band = std::max(parts[4].before, parts[4].after) - 12;
      offsets = {
          0, std::max(parts[4].length + 30, most(0, &Extent::after) + most(2, &Extent::before))};
      whole = {2 * (neck + band + std::max(most(0, &Extent::length), most(2, &Extent::length))),
               most(0, &Extent::before), offsets[1] + most(2, &Extent::after)};
    }
  }

  Extent whole;
  std::vector<Extent> parts;
  std::vector<double> offsets;  ///< Of the branches, to the side.
  double band = 0;              ///< That a crosspiece needs on each side of it, or half a diamond.
};

void draw_diamond(Sheet& sheet, const Block& block, Point from, Point to, double half) {
  const Point middle = 0.5 * (from + to);
  const Point top = middle - Point{0, half};
  const Point bottom = middle + Point{0, half};
  sheet.wire({from, top});
  sheet.wire({bottom, to});
  sheet.mirrored.insert({block.parts[0].lead, block.parts[1].lead});
  for (const std::size_t k : {0, 2}) {
    const Point corner = middle + Point{k == 0 ? -half : half, 0};
    draw_block(sheet, block.parts[k], top, corner);
    draw_block(sheet, block.parts[k + 1], corner, bottom);
    sheet.name(block.parts[k].to, corner);
  }
  draw_block(sheet, block.parts[4], middle - Point{half, 0}, middle + Point{half, 0});
}

}  // namespace

Block Block::starting_at(NodeId end) const {
  if (end == from) return *this;
  Block turned{to, from, kind, lead};
  if (kind == Block::Kind::Bridge) {
    for (const std::size_t k : {1, 0, 3, 2})
      turned.parts.push_back(parts[k].starting_at(parts[k].to));
    turned.parts.push_back(parts[4]);
    return turned;
  }
  for (const Block& each : parts) turned.parts.push_back(each.starting_at(each.to));
  if (kind == Block::Kind::Series) std::ranges::reverse(turned.parts);
  return turned;
}

std::vector<std::size_t> Block::leads() const {
  if (kind == Block::Kind::Single) return {lead};
  std::vector<std::size_t> all;
  for (const Block& each : parts) std::ranges::copy(each.leads(), std::back_inserter(all));
  return all;
}

void reduce(Blocks& blocks, const std::set<NodeId>& kept) {
  while (merge_parallel(blocks) || merge_round_a_node(blocks, kept)) {
  }
}

Extent extent_of(const Sheet& sheet, const Block& block, bool upright) {
  return Measured(sheet, block, upright).whole;
}

void draw_block(Sheet& sheet, const Block& block, Point from, Point to) {
  if (block.kind == Block::Kind::Single) return sheet.place(block.lead, block.from, from, to);
  const Point along = (to - from).direction();
  const Point side{along.y, -along.x};
  const Measured size(sheet, block, along.y != 0);
  if (is_diamond(sheet, block, along.y != 0))
    return draw_diamond(sheet, block, from, to, size.band);
  if (block.kind == Block::Kind::Series) {
    const double stretch = (to - from).length() / size.whole.length;
    for (std::size_t k = 0; k < block.parts.size(); ++k) {
      const bool last = k + 1 == block.parts.size();
      const Point next = last ? to : from + std::floor(stretch * size.parts[k].length) * along;
      draw_block(sheet, block.parts[k], std::exchange(from, next), next);
      if (!last) sheet.name(block.parts[k].to, next);
    }
    return;
  }
  const Point start = from + neck * along;
  const Point end = to - neck * along;
  sheet.wire({from, start, start + size.offsets.back() * side});
  sheet.wire({to, end, end + size.offsets.back() * side});
  const Point middle = 0.5 * (from + to);
  for (std::size_t k = 0; k < size.offsets.size(); ++k) {
    const Point shift = size.offsets[k] * side;
    if (block.kind == Block::Kind::Parallel) {
      draw_block(sheet, block.parts[k], start + shift, end + shift);
      continue;
    }
    const Point centre = middle + shift;
    draw_block(sheet, block.parts[2 * k], start + shift, centre - size.band * along);
    sheet.wire({centre - size.band * along, centre + size.band * along});
    draw_block(sheet, block.parts[2 * k + 1], centre + size.band * along, end + shift);
    sheet.name(block.parts[2 * k].to, centre);
  }
  if (block.kind != Block::Kind::Bridge) return;
  const Block& cross = block.parts[4];
  const Point far = middle + size.offsets[1] * side;
  if (along.y != 0) return draw_block(sheet, cross, middle, far);
  draw_block(sheet, cross.starting_at(cross.to), far, middle);
}

}  // namespace galvo::drawing
