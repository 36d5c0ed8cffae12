#include "numerics/regularity.hpp"

#include "base/text.hpp"
#include "numerics/modular.hpp"

namespace galvo {

void require_regular(const System& system) {
  const Dae& dae = system.dae;
  Dither dither;
  std::vector<Stamp> slopes = system.equations.slopes();
  for (Stamp& slope : slopes) slope.value = dither();
  auto values = system.pattern.blank<Modular>();
  system.pattern.add(dae.equations.stamps, Modular(1), values);
  system.pattern.add(slopes, Modular(1), values);
  system.pattern.add(dae.equations.rate_stamps, Modular(dither()), values);
  SparseLu<Modular> lu(system.pattern);
  if (lu.factor(values)) return;

  const auto free = lu.null_vector();
  std::vector<std::size_t> blamed;
  for (std::size_t k = 1; k < free.size(); ++k) {
    const bool helper = dae.unknowns[k].role != Unknown::Role::Variable || k >= dae.first_watched;
    if (free[k] != Modular() && (!helper || blamed.empty())) blamed.push_back(k);
  }
  std::vector<std::string> names(blamed.size());
  for (std::size_t k = 0; k < std::min<std::size_t>(blamed.size(), 12); ++k)
    names[k] = dae.describe(blamed[k]);
  throw InputError(
      {dae.about(blamed.back(), Severity::Error,
                 "the model has no unique solution: nothing fixes " + join_words(names),
                 "ideal sources and couplings here either say the same thing twice or leave "
                 "something open; add "
                 "a resistance, a mass, a spring or a damper among them, or make a coupling less "
                 "than perfect")});
}

}  // namespace galvo
