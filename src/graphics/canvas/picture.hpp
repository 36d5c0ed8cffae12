#pragma once

// A drawing in no particular format. Lengths are in pixels, and y runs down.

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace galvo::picture {

struct Point {
  double x = 0;
  double y = 0;

  friend Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
  friend Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
  friend Point operator*(double k, Point a) { return {k * a.x, k * a.y}; }
  friend auto operator<=>(const Point&, const Point&) = default;

  [[nodiscard]] double length() const { return std::hypot(x, y); }
  [[nodiscard]] Point direction() const {
    return length() > 0 ? 1 / length() * *this : Point{1, 0};
  }
  /// A quarter turn clockwise, as seen.
  [[nodiscard]] Point turned() const { return {-y, x}; }
};

/// It starts empty.
struct Box {
  double left = std::numeric_limits<double>::infinity();
  double top = left;
  double right = -left;
  double bottom = -left;

  void include(Point point);
  void include(const Box& other);
  [[nodiscard]] bool empty() const { return left > right; }
  [[nodiscard]] double width() const { return right - left; }
  [[nodiscard]] double height() const { return bottom - top; }
  [[nodiscard]] Point centre() const { return {(left + right) / 2, (top + bottom) / 2}; }
  [[nodiscard]] Box grown(double by) const {
    return {left - by, top - by, right + by, bottom + by};
  }
  [[nodiscard]] bool meets(const Box& other) const;
  [[nodiscard]] bool meets(Point from, Point to) const;
};

namespace colours {
constexpr std::string_view ink = "#1a1a1a";
constexpr std::string_view grey = "#666666";
constexpr std::string_view faint = "#e2e2e2";
constexpr std::string_view paper = "#ffffff";
constexpr std::string_view tint = "#e4eff7";
constexpr std::string_view blue = "#0072b2";
constexpr std::string_view vermilion = "#d55e00";
/// Okabe and Ito's colours, which colour-blind readers can tell apart.
[[nodiscard]] std::string_view series(std::size_t k);
}  // namespace colours

struct Pen {
  std::string_view colour = colours::ink;  ///< Empty for no outline.
  double width = 1.5;
  std::string_view fill = {};
  bool dashed = false;
  double opacity = 1;
};

enum class Anchor : std::uint8_t { Start, Middle, End };

struct Path {
  std::vector<Point> points;
  Pen pen;
  bool closed = false;
};
struct Circle {
  Point centre;
  double radius = 0;
  Pen pen;
};
struct Text {
  Point at;  ///< Halfway up the letters.
  std::string text;
  Anchor anchor = Anchor::Start;
  double size = 13;
  std::string_view colour = colours::ink;
  bool upward = false;
  std::string subscript = {};
  std::string latex = {};  ///< Set for a mathematical symbol, which is then in italics.

  /// In a wide font, so that the real one fits.
  [[nodiscard]] Box bounds() const;
};

/// A point of a shape, and the track that displaces it in an animation, if any.
struct Handle {
  Point rest;
  std::optional<std::size_t> track;
};

enum class Purpose : std::uint8_t {
  Other,
  Wire,
  Symbol,
  // Of a mechanism:
  Frame,  ///< What is fixed.
  Bar,    ///< What is rigid from one of its handles to the other.
  Pin,
  Member,  ///< Any other piece.
};

/// Points of a body in space, from which an animation draws a shape afresh in each frame.
struct Solid {
  using Triple = std::array<double, 3>;
  /// What its x, y, z and 1 each add to (w X, w Y, w), where X and Y are from the shape's handle.
  using Pose = std::array<Triple, 4>;

  std::size_t poses = 0;            ///< Which of the picture's move it.
  std::vector<Triple> points = {};  ///< None if the shape is no solid.
  bool hull = false;  ///< Whether the shape is their outline, and not a line through them.
};

/// A symbol that circuitikz has, which it draws in place of the shapes.
struct Standard {
  std::string_view style;  ///< Empty if there is none.
  Point from;
  Point to;  ///< The same point if the symbol is a node, and not a bipole.
  friend bool operator==(const Standard&, const Standard&) = default;
};

/// What the shapes that are drawn next stand for.
struct Meaning {
  Purpose purpose = Purpose::Other;
  std::size_t owner = 0;  ///< Tells one symbol from another.
  /// One handle carries a shape along. Two also turn and stretch it.
  std::vector<Handle> motion = {};
  std::string part = {};  ///< The name of the part or instance that they show, if any.
  Standard standard = {};
  Solid solid = {};
};

struct Shape {
  std::variant<Path, Circle, Text> form;
  Meaning meaning;

  [[nodiscard]] Box bounds() const;
  [[nodiscard]] bool meets(const Box& box) const;
};

struct Picture {
  std::vector<Shape> shapes;
  std::vector<std::vector<Point>> tracks;       ///< Each has a displacement for every frame.
  std::vector<Handle> trails;                   ///< The points that leave one.
  std::vector<std::vector<Solid::Pose>> poses;  ///< Each has one for every frame.
  Meaning meaning;

  void line(std::vector<Point> points, Pen pen = {});
  void polygon(std::vector<Point> points, Pen pen = {});
  void rectangle(const Box& box, Pen pen = {});
  void circle(Point centre, double radius, Pen pen = {});
  void arrow(Point from, Point to, Pen pen = {});
  /// Along a curve.
  void arrow(std::vector<Point> points, Pen pen = {});
  void text(Text words);
  /// Puts the words as near to their point as they can be without touching anything.
  void text_near(Text words, double distance);
  /// Adds `other`, moved by `offset`.
  void append(Picture other, Point offset);

  [[nodiscard]] Box bounds() const;
  [[nodiscard]] bool is_clear(const Box& box) const;
};

[[nodiscard]] double text_width(std::string_view text, double size = 13);

/// A user's name, cut short in the middle if it has more than `most` characters.
[[nodiscard]] std::string shortened(std::string_view name, std::size_t most = 32);

/// A number for a reader, with a true minus sign and powers of ten.
[[nodiscard]] std::string number_text(double value, int digits);
/// The same, with its unit and a prefix that suits it.
[[nodiscard]] std::string quantity_text(double value, std::string_view unit, int digits = 4);
[[nodiscard]] std::string unit_text(std::string_view unit);

/// A name as the equations print it, with Greek letters and a subscript. Other text stays as it is.
[[nodiscard]] Text lettered(Text words);

/// An `<svg>` element, which is also a whole file. The shapes of a part are in groups that have its
/// name as `data-part`.
[[nodiscard]] std::string write_svg(const Picture& picture, std::string_view title);

// The bytes of a file. These throw OutputError if librsvg is not installed.
[[nodiscard]] std::string write_png(const Picture& picture);
[[nodiscard]] std::string write_pdf(const Picture& picture);

constexpr double margin = 12;

}  // namespace galvo::picture
