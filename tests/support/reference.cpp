#include "support/reference.hpp"

#include <algorithm>
#include <boost/multiprecision/cpp_bin_float.hpp>

namespace galvo::test {
namespace {

using Real = boost::multiprecision::number<boost::multiprecision::cpp_bin_float<150>>;
using Vector = std::vector<Real>;
using Matrix = std::vector<Vector>;
using Law = RandomPart::Law;

Matrix zeros(std::size_t rows, std::size_t columns) { return {rows, Vector(columns, Real(0))}; }

Matrix operator*(const Matrix& a, const Matrix& b) {
  Matrix product = zeros(a.size(), b.front().size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t k = 0; k < b.size(); ++k) {
      for (std::size_t j = 0; j < b[k].size() && a[i][k] != 0; ++j)
        product[i][j] += a[i][k] * b[k][j];
    }
  }
  return product;
}

/// Replaces `b` by the solution of a x = b. False if a pivot is no larger than `least`.
bool solve(Matrix a, Matrix& b, double least) {
  const std::size_t n = a.size();
  for (std::size_t k = 0; k < n; ++k) {
    std::size_t pivot = k;
    for (std::size_t i = k; i < n; ++i) pivot = abs(a[i][k]) > abs(a[pivot][k]) ? i : pivot;
    if (abs(a[pivot][k]) <= least) return false;
    std::swap(a[k], a[pivot]);
    std::swap(b[k], b[pivot]);
    for (std::size_t i = 0; i < n; ++i) {
      if (i == k || a[i][k] == 0) continue;
      const Real factor = a[i][k] / a[k][k];
      for (std::size_t j = k; j < n; ++j) a[i][j] -= factor * a[k][j];
      for (std::size_t j = 0; j < b[i].size(); ++j) b[i][j] -= factor * b[k][j];
    }
  }
  for (std::size_t i = 0; i < n; ++i) {
    for (Real& value : b[i]) value /= a[i][i];
  }
  return true;
}

/// G y + B w' = 0, with the stores' contents w = S y. The sources are an oscillator among the
/// stores.
class Tableau {
 public:
  explicit Tableau(const RandomNetwork& network) : network_(network) {
    std::size_t size = network.nodes + 1;
    for (const RandomPart& part : network.parts) {
      first_.push_back(size);
      if (part.law != Law::Mutual) size += part.law >= Law::Transformer ? 2 : 1;
    }
    one_ = size;
    g_ = zeros(size + 3, size + 3);
    g_[0][0] = 1;
    g_[one_ + 1][one_ + 2] = -network.omega;
    g_[one_ + 2][one_ + 1] = network.omega;
    for (std::size_t k = 0; k < 3; ++k) add_store(one_ + k, k == 1 ? 0 : 1)[one_ + k] = 1;
    for (std::size_t k = 0; k < network.parts.size(); ++k) add_part(network.parts[k], first_[k]);
  }

  /// The matrix that takes w to y one backward Euler step later, if there is one.
  [[nodiscard]] Matrix step(const Real& h, double least) const {
    Matrix a = g_;
    Matrix b = zeros(a.size(), stores_.size());
    for (std::size_t k = 0; k < stores_.size(); ++k) {
      b[rows_[k]][k] = 1 / h;
      for (std::size_t j = 0; j < a.size(); ++j) a[rows_[k]][j] += stores_[k][j] / h;
    }
    return solve(a, b, least) ? b : Matrix();
  }

  [[nodiscard]] const Matrix& stores() const { return stores_; }
  [[nodiscard]] const Matrix& contents() const { return contents_; }

  [[nodiscard]] std::vector<std::size_t> probed() const {
    std::vector<std::size_t> places;
    for (int node = 1; node <= network_.nodes; ++node) places.push_back(node);
    for (std::size_t k = 0; k < first_.size(); ++k) {
      if (network_.parts[k].law != Law::Mutual) places.push_back(first_[k]);
    }
    return places;
  }

 private:
  Vector& add_store(std::size_t row, const Real& content) {
    rows_.push_back(row);
    contents_.push_back({content});
    return stores_.emplace_back(g_.size(), Real(0));
  }

  static void add_across(Vector& row, int a, int b, const Real& factor) {
    row[a] += factor;
    row[b] -= factor;
  }

  void add_through(int a, int b, std::size_t unknown) {
    if (a != 0) g_[a][unknown] += 1;
    if (b != 0) g_[b][unknown] -= 1;
  }

  void add_mutual(const RandomPart& part) {
    const RandomPart& first = network_.parts[part.a];
    const RandomPart& second = network_.parts[part.b];
    const Real mutual = part.value * sqrt(Real(first.value) * second.value);
    for (const auto& [own, other] : {std::pair{part.a, part.b}, std::pair{part.b, part.a}}) {
      const auto store =
          static_cast<std::size_t>(std::ranges::find(rows_, first_[own]) - rows_.begin());
      stores_[store][first_[other]] += mutual;
      contents_[store][0] += mutual * network_.parts[other].initial;
    }
  }

  void add_part(const RandomPart& part, std::size_t k) {
    if (part.law == Law::Mutual) return add_mutual(part);
    add_through(part.a, part.b, k);
    if (part.law >= Law::Transformer) add_through(part.c, part.d, k + 1);
    Vector& law = g_[k];
    const Real value = part.value;
    switch (part.law) {
      case Law::Conductance:
        add_across(law, part.a, part.b, value);
        law[k] = -1;
        break;
      case Law::Capacitance:
        add_across(add_store(k, value * part.initial), part.a, part.b, value);
        law[k] = -1;
        break;
      case Law::Inductance:
        add_store(k, value * part.initial)[k] = value;
        add_across(law, part.a, part.b, -1);
        break;
      case Law::Transformer:
        add_across(law, part.a, part.b, 1);
        add_across(law, part.c, part.d, -value);
        g_[k + 1][k] = value;
        g_[k + 1][k + 1] = 1;
        break;
      case Law::Gyrator:
        add_across(law, part.c, part.d, 1);
        law[k] = -value;
        add_across(g_[k + 1], part.a, part.b, 1);
        g_[k + 1][k + 1] = value;
        break;
      default:
        if (part.law == Law::AcrossSource) add_across(law, part.a, part.b, 1);
        if (part.law == Law::ThroughSource) law[k] = 1;
        law[one_] = -part.level;
        law[one_ + 1] = -part.swing;
    }
  }

  const RandomNetwork& network_;
  std::vector<std::size_t> first_;
  std::size_t one_ = 0;  // then the sine, and the cosine
  Matrix g_;
  Matrix stores_;
  Matrix contents_;
  std::vector<std::size_t> rows_;
};

Real trace(const Matrix& matrix) {
  Real sum = 0;
  for (std::size_t k = 0; k < matrix.size(); ++k) sum += matrix[k][k];
  return sum;
}

}  // namespace

Reference solve_exactly(const RandomNetwork& network, std::size_t points) {
  const Tableau tableau(network);
  if (tableau.step(network.stop, 1e-70).empty()) return {.singular = true};

  // The exponential is the limit of very many, very short steps.
  constexpr int doublings = 90;
  const double interval = network.stop / static_cast<double>(points - 1);
  const Matrix output = tableau.step(ldexp(Real(interval), -doublings), 0);
  const Matrix instant = tableau.stores() * output;
  Reference reference;
  Matrix advance = instant;
  for (int k = 0; k < doublings; ++k) advance = advance * advance;

  // Steps of h damp a lasting oscillation at w by (w h)^2 / 2 each, which shows in the trace.
  for (int coarse = 12; coarse <= 84; coarse += 4) {
    const double turn = std::exp2(coarse / 2.0);
    Matrix damped = tableau.stores() * tableau.step(ldexp(Real(interval), -coarse), 0);
    for (int k = 0; k < coarse; ++k) damped = damped * damped;
    if (abs(trace(damped) - trace(advance)) < 0.05) break;
    reference.ringing = turn * static_cast<double>(points - 1);
    if (turn > 1000) return reference;
  }

  const auto probed = tableau.probed();
  reference.columns.resize(probed.size());
  Matrix contents = instant * (instant * tableau.contents());
  for (std::size_t row = 0; row < points; ++row) {
    const Matrix y = output * contents;
    for (std::size_t k = 0; k < probed.size(); ++k)
      reference.columns[k].push_back(static_cast<double>(y[probed[k]][0]));
    contents = advance * contents;
  }
  return reference;
}

}  // namespace galvo::test
