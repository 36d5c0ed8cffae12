#include "linalg/minimal.hpp"

#include <algorithm>
#include <type_traits>

namespace galvo {
namespace {

/// Vectors that span a space, each by its pivot, where it is 1 and the others are 0.
using Basis = std::map<std::uint32_t, ExactRow>;

/// The least space that holds some vectors and that a matrix maps into itself.
template <class Number>
class Krylov {
 public:
  using Vector = std::vector<Number>;

  /// The matrix is that of the rates, or else its transpose.
  Krylov(const StateModel& model, bool transposed, const std::vector<ExactRow>& starts) {
    for (const auto& each : model.rates) states_.push_back(each.first);
    for (const auto& [state, rate] : model.rates) {
      for (const Term& term : rate) {
        if (term.column >= column::input) continue;
        entries_.push_back({index(transposed ? term.column : state),
                            index(transposed ? state : term.column), number(term.factor)});
      }
    }
    for (const ExactRow& start : starts) {
      Vector next(states_.size());
      for (const Term& term : start) {
        if (term.column < column::input) next[index(term.column)] = number(term.factor);
      }
      while (add(std::move(next))) next = image(vectors_.back());
    }
  }

  [[nodiscard]] std::size_t rank() const { return vectors_.size(); }

  [[nodiscard]] Basis basis() {
    Basis result;
    for (std::size_t k = rank(); k-- > 0;) {
      for (std::size_t later = k + 1; later < rank(); ++later) subtract(vectors_[k], later);
      ExactRow& row = result[states_[pivots_[k]]];
      for (std::size_t j = 0; j < states_.size(); ++j) {
        if (vectors_[k][j] != Number()) row.push_back({states_[j], vectors_[k][j]});
      }
    }
    return result;
  }

 private:
  struct Entry {
    std::size_t row;
    std::size_t column;
    Number value;
  };
  static constexpr bool exact = std::is_same_v<Number, Exact>;

  static Number number(const Exact& value) {
    if constexpr (exact) {
      return value;
    } else {
      return value.image();
    }
  }

  [[nodiscard]] std::size_t index(std::uint32_t state) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(states_, state) - states_.begin());
  }

  [[nodiscard]] Vector image(const Vector& vector) const {
    Vector result(vector.size());
    for (const auto& [row, place, value] : entries_) {
      if (vector[place] != Number()) result[row] = result[row] + value * vector[place];
    }
    return result;
  }

  void subtract(Vector& vector, std::size_t k) {
    const Number zero{};
    const Number factor = -vector[pivots_[k]];
    if (factor == zero) return;
    for (std::size_t j = 0; j < vector.size(); ++j) {
      if (vectors_[k][j] == zero) continue;
      vector[j] = vector[j] + factor * vectors_[k][j];
      ++work_;
    }
    if (exact) check_work(work_);
  }

  bool add(Vector vector) {
    if (rank() == states_.size()) return false;
    for (std::size_t k = 0; k < rank(); ++k) subtract(vector, k);
    const auto pivot =
        std::ranges::max_element(vector, {}, [](const Number& each) { return magnitude(each); });
    if (*pivot == Number()) return false;
    pivots_.push_back(static_cast<std::size_t>(pivot - vector.begin()));
    const Number inverse = Number(1) / *pivot;
    for (Number& each : vector) each = each * inverse;
    vectors_.push_back(std::move(vector));
    return true;
  }

  std::vector<std::uint32_t> states_;
  std::vector<Entry> entries_;
  std::vector<Vector> vectors_;
  std::vector<std::size_t> pivots_;
  std::size_t work_ = 0;
};

/// Empty if it is the whole space, which the images alone show far sooner.
std::optional<Basis> proper_subspace(const StateModel& model, bool transposed,
                                     const std::vector<ExactRow>& starts) {
  if (Krylov<Modular>(model, transposed, starts).rank() == model.rates.size()) return std::nullopt;
  return Krylov<Exact>(model, transposed, starts).basis();
}

/// How much of each state's rate is in one of the input's columns.
ExactRow drive(const StateModel& model, std::uint32_t place) {
  ExactRow shares;
  for (const auto& [state, rate] : model.rates) {
    if (const Exact* const share = find_term(rate, place)) shares.push_back({state, *share});
  }
  return shares;
}

/// A state that jumps with the input gives way to what is left of it without that jump.
void absorb_derivatives(StateModel& model, Basis& meanings, std::uint32_t input) {
  std::uint32_t highest = input;
  for (const auto& each : model.rates) {
    for (const Term& term : each.second) {
      if (term.column < input + column::per_input) highest = std::max(highest, term.column);
    }
  }
  for (std::uint32_t place = highest; place > input; --place) {
    const ExactRow lower = {{place - 1, Exact(1)}};
    for (const Term& jump : drive(model, place)) {
      add_multiple(model.rates[jump.column], -jump.factor, {{place, Exact(1)}});
      add_multiple(meanings[jump.column], -jump.factor, lower);
      const auto shift = [&](ExactRow& row) {
        if (const Exact* const own = find_term(row, jump.column))
          add_multiple(row, *own * jump.factor, lower);
      };
      for (auto& each : model.rates) shift(each.second);
      for (ExactRow& output : model.outputs) shift(output);
    }
  }
}

void keep_excited(StateModel& model, Basis& meanings, std::size_t inputs) {
  std::vector<ExactRow> drives;
  drives.reserve(inputs);
  for (std::size_t k = 0; k < inputs; ++k) drives.push_back(drive(model, column::of_input(k)));
  const auto basis = proper_subspace(model, false, drives);
  if (!basis) return;
  std::erase_if(meanings, [&](const auto& each) {
    const std::uint32_t state = each.first;
    if (basis->contains(state)) return false;
    ExactRow constraint = {{state, Exact(1)}};
    for (const auto& [pivot, vector] : *basis) {
      if (const Exact* const share = find_term(vector, state))
        add_multiple(constraint, -*share, {{pivot, Exact(1)}});
    }
    impose(model, state, constraint);
    return true;
  });
}

void keep_shown(StateModel& model, Basis& meanings) {
  const auto basis = proper_subspace(model, true, model.outputs);
  if (!basis) return;
  const auto hidden = [&](const Term& term) {
    return term.column < column::input && !basis->contains(term.column);
  };
  for (auto& each : model.rates) std::erase_if(each.second, hidden);
  for (ExactRow& output : model.outputs) std::erase_if(output, hidden);
  for (Basis* const rows : {&model.rates, &meanings}) {
    Basis combined;
    for (const auto& [pivot, sum] : *basis) {
      for (const Term& term : sum)
        add_multiple(combined[pivot], term.factor, rows->at(term.column));
    }
    *rows = std::move(combined);
  }
}

}  // namespace

std::map<std::uint32_t, ExactRow> make_minimal(StateModel& model, std::size_t inputs) {
  Basis meanings;
  for (const auto& each : model.rates) meanings[each.first] = {{each.first, Exact(1)}};
  for (std::size_t k = 0; k < inputs; ++k) absorb_derivatives(model, meanings, column::of_input(k));
  keep_excited(model, meanings, inputs);
  keep_shown(model, meanings);
  return meanings;
}

}  // namespace galvo
