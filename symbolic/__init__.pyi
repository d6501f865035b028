# The public names. Editors read this file, and `__init__.py` loads each name from it on first use.

from . import families as families
from .algebra.entries import entrywise as entrywise, product_of as product_of, total_of as total_of
from .bayes.bandits.bandit import Bandit as Bandit
from .bayes.families.family import ExponentialFamily as ExponentialFamily
from .bayes.families.prior import ConjugatePrior as ConjugatePrior
from .bayes.models.model import Model as Model
from .deadline import time_limit as time_limit
from .elaboration.checking import check as check
from .errors import (
    Divergent as Divergent,
    SymbolicError as SymbolicError,
    Undecided as Undecided,
    Undefined as Undefined,
)
from .integration.array_measures import (
    Counts as Counts,
    PositiveDefinite as PositiveDefinite,
    Simplex as Simplex,
)
from .integration.evaluation import evaluate as evaluate
from .integration.integral import integrate as integrate
from .integration.measures import Counting as Counting, Dirac as Dirac, Lebesgue as Lebesgue
from .plotting.pictures import plot as plot
from .printing.latex import latex as latex
from .probability.laws.compound import DirichletMultinomial as DirichletMultinomial
from .probability.laws.continuous import (
    Beta as Beta,
    BetaPrime as BetaPrime,
    Cauchy as Cauchy,
    CompoundGamma as CompoundGamma,
    Exponential as Exponential,
    Gamma as Gamma,
    GeneralizedInverseGaussian as GeneralizedInverseGaussian,
    InverseGamma as InverseGamma,
    InverseGaussian as InverseGaussian,
    Laplace as Laplace,
    LogGamma as LogGamma,
    LogisticBeta as LogisticBeta,
    LogitNormal as LogitNormal,
    LogNormal as LogNormal,
    Lomax as Lomax,
    Nakagami as Nakagami,
    Normal as Normal,
    Pareto as Pareto,
    StudentT as StudentT,
    Uniform as Uniform,
    Weibull as Weibull,
)
from .probability.laws.discrete import (
    Bernoulli as Bernoulli,
    BetaBinomial as BetaBinomial,
    BetaNegativeBinomial as BetaNegativeBinomial,
    Binomial as Binomial,
    DiscreteUniform as DiscreteUniform,
    Geometric as Geometric,
    Hypergeometric as Hypergeometric,
    NegativeBinomial as NegativeBinomial,
    Poisson as Poisson,
)
from .probability.laws.gaussian import (
    MultivariateNormal as MultivariateNormal,
    MultivariateT as MultivariateT,
)
from .probability.laws.joint import BilateralPareto as BilateralPareto
from .probability.laws.mixture import Mixture as Mixture
from .probability.laws.normal_priors import (
    NormalGamma as NormalGamma,
    NormalInverseGamma as NormalInverseGamma,
    NormalInverseWishart as NormalInverseWishart,
    NormalWishart as NormalWishart,
)
from .probability.laws.shares import (
    Categorical as Categorical,
    Dirichlet as Dirichlet,
    Multinomial as Multinomial,
)
from .probability.laws.shifted import Shifted as Shifted
from .probability.laws.transformation import transformed as transformed
from .probability.laws.unnamed import Truncated as Truncated
from .probability.laws.wishart import InverseWishart as InverseWishart, Wishart as Wishart
from .reports.files import check_file as check_file, check_text as check_text
