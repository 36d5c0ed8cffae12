#pragma once

// For an editor: the parts with their symbols, and where a file's parts and wires are drawn.

#include <compare>
#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace galvo::sketching {

/// The side of a square of the grid, in the pixels of a drawing.
inline constexpr int square = 20;

/// A point of the grid. y runs down.
struct Cell {
  int x = 0;
  int y = 0;

  friend Cell operator+(Cell a, Cell b) { return {a.x + b.x, a.y + b.y}; }
  friend auto operator<=>(const Cell&, const Cell&) = default;
};

/// What the attribute `draw-at` says. A symbol is flipped from left to right, and then turned.
struct Place {
  Cell at;
  int turns = 0;  ///< Quarter turns, clockwise, from 0 to 3.
  bool flipped = false;
};

struct Pin {
  std::size_t terminal = 0;  ///< Its place in `nodes`. A mass has two pins on its one terminal.
  Cell at;                   ///< From the centre of the symbol.
  Cell way;                  ///< One step away from the symbol.
  bool mechanical = false;   ///< Whether node 0 is drawn here as a wall.
};

struct PartSymbol {
  std::string svg;  ///< A whole picture, whose origin is the centre.
  Cell half;        ///< How far its body reaches from there.
  std::vector<Pin> pins;
};

struct TerminalInfo {
  std::string name;
  std::vector<std::string> domains;  ///< Those that it fits.
};

struct AttributeInfo {
  std::string name;
  std::string summary;
  std::string unit;     ///< In SI, in the first domain that the part fits.
  bool needed = false;  ///< Whether it is one of a least set that the element must have.
};

/// How galvo completes a list of `nodes` that is one short.
enum class Completion { GroundFirst, GroundLast, RepeatLast };

struct ElementInfo {
  enum class Kind { Part, Subcircuit, OfBondGraph, Other };

  Kind kind = Kind::Other;
  std::string tag;  ///< Or the name of one of the library's subcircuits.
  std::string summary;
  std::vector<TerminalInfo> terminals;
  Completion completion = Completion::GroundLast;
  std::vector<AttributeInfo> attributes;
  std::optional<PartSymbol> symbol;  ///< None for a piece of a mechanism, or for what is no part.
};

struct DomainInfo {
  std::string name;
  /// The functions that read the across and the through variable, and the integral of each.
  std::vector<std::string> signals;
  bool mechanical = false;
};

struct Catalogue {
  std::vector<ElementInfo> elements;
  std::vector<DomainInfo> domains;
  std::string earth;  ///< The picture of ground, which hangs below its origin.
  std::string wall;   ///< The same for the fixed frame.
};

/// Every element that a netlist or a bond graph may hold.
[[nodiscard]] Catalogue list_elements();

/// The way from one pin to the rest of its node.
struct Wire {
  std::string node;
  std::string part;
  std::size_t terminal = 0;
  std::vector<Cell> corners;  ///< From the pin on. Only that, if no way was found.
};

/// The causality of a bond.
struct Stroke {
  bool at_head = false;
  bool derivative = false;
  bool in_conflict = false;
};

struct Sketch {
  std::map<std::string, Place> places;      ///< Of each part that has a symbol, by its name.
  std::map<std::string, PartSymbol> boxes;  ///< The symbol of each instance, by its name.
  std::vector<Wire> wires;                  ///< Ground has none: each pin has its own symbol.
  /// One for each `<bond>` at the top of the file. Empty where the graph does not tell yet.
  std::vector<std::optional<Stroke>> strokes;
  std::vector<std::string> left_out;  ///< What has no symbol: repeats, and pieces of mechanisms.
};

/// Lays out the top level of a netlist or a bond graph, which need not be a valid model yet. If no
/// part has a place, they all go where `draw` has them. Otherwise, or if `draw` fails, a part that
/// has none goes near its hint, or else near what it is joined to.
/// @throws InputError if the file is not well-formed XML, or has too many parts to draw.
[[nodiscard]] Sketch sketch(const std::filesystem::path& file,
                            const std::map<std::string, Place>& hints = {});

}  // namespace galvo::sketching
