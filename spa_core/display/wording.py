"""The words for every finding, by its kind."""

CAUSES = {
    "calibration": "the calibration looks wrong",
    "unresolved": "σ² is unresolved",
    "inertia": "the friction has memory, so σ² is the long-time one",
    "band": "no model describes the fastest motion, so σ² comes from the slower",
    "drag": "the drag is not subtracted",
    "stride": "σ² depends on the stride",
    "probe": "σ² cannot be told from the free cantilever's",
    "filtering": "the recording is filtered",
    "noise": "the data rule out this noise scheme",
    "vibration": "a vibration is allowed for",
    "jump": "something changes suddenly along the curve",
    "curvature": "the windows are too wide for the curve",
    "outliers": "some samples are far out of line",
    "unknown": "the fluctuations are not those of one diffusion with white noise",
}
"""Each cause of a finding, in a few words."""

_CALIBRATION = (
    "The thermal motion has {ratio} times the variance that the spring constant allows. The spring "
    "constant or the deflection sensitivity looks wrong, and forces may be wrong with it."
)
SENTENCES = {
    "too much motion": _CALIBRATION,
    "too little motion": f"{_CALIBRATION} Heavy smoothing would do the same.",
    "drag": "The data reject the model that σ² comes from, so no drag is subtracted. The force "
    "includes the drag, and its band allows for that.",
    "memory": "The friction has memory, of about {time}. σ² is the long-time one, which sets the "
    "spread of the work.",
    "inertia": "The friction has memory, of about {time}, and the motion is inertial. σ² is the "
    "long-time one, which sets the spread of the work.",
    "band": "No model describes the fastest motion (over {frequency}), so σ² comes from the "
    "slower. The Q-test takes the faster motion's spectrum as it was measured.",
    "vibration": "The fit allows for a vibration ({lines}).",
    "line": "{amplitude} at {frequency}",
    "only a bound": "σ² has only a lower bound: {cause}.",
    "not even a bound": "σ² cannot be told: {cause}.",
    "cause: calibration": "the thermal motion has {ratio} times the variance that the spring "
    "constant allows; check the spring constant and the deflection sensitivity",
    "cause: smoothed": "smoothing hides the shape of the thermal motion; use the unsmoothed "
    "recording",
    "cause: sharp": "the probe rings too sharply, as it does in air",
    "cause: slow": "the selection spans too few relaxation times; select a longer range or pull "
    "slower",
    "cause: fast": "the extension relaxes between one sample and the next",
    "cause: short": "there are too few samples to tell thermal motion from instrument noise",
    "unresolved": "{reason}",
    "sample faster": "{reason} It would take sampling at {rate} or faster, without averaging.",
    "save more often": "{reason} It would take a row every {interval} or less, not averaged.",
    "thinned": "σ² is unresolved at a stride of {stride}, which leaves fewer samples and puts them "
    "further apart.",
    "unresolved by scheme": "σ² is unresolved under “{scheme}”, but “{preferred}” resolves it.",
    "probe": "σ² cannot be told from the free cantilever's {diffusion}: it describes the probe, "
    "not the molecule.",
    "filter fitted": "The recording is low-pass filtered or averaged, so the filter is part of the "
    "fit. Treating the noise as white would make σ² too small.",
    "filter ignored": "The recording is low-pass filtered or averaged, which “{scheme}” ignores, "
    "so its σ² cannot be trusted.",
    "no filter": "A simulation has no filter, so “filtered” can only stand in for some of its "
    "motion, and its σ² cannot be trusted.",
    "ruled out": "The recording is far less likely under “{scheme}” than under “{preferred}”, so "
    "this σ² cannot be trusted.",
    "stride": "σ² is not level across strides: it ranges from {diffusion}, so quote that range. "
    "Thinning until the test passes would only hide this.",
    "jump": "Found {changes}. One smooth model cannot describe both sides, so the force is blurred "
    "there and σ² may be wrong.",
    "noise step": "a {factor}-fold change of noise at {extension}",
    "force step": "a {shape} of about {force} at {extension}",
    "outliers": "A few samples lie far outside the noise, as from a spike or a knock.",
    "curvature": "The force bends within a window more than the model follows.",
    "not normal": "The residuals are not normal, and no jump, filter or outlier explains it. Treat "
    "σ² and the bands with caution there.",
    "coloured": "The noise is coloured: a vibration, a resonance or a second slow motion is in the "
    "signal. Treat σ² and the bands with caution.",
    "no molecule": "No molecule was caught.",
    "surface only": "All its peaks lie in the surface zone, within {zone}.",
    "too few peaks": "It has {peaks} beyond the surface zone, and needs {limit}.",
    "too many peaks": "It has {peaks} beyond the surface zone, and may have {limit}.",
    "not stretched": "The force does not rise as it does when a polymer is stretched.",
    "other increments": "It has {regular} of {all} within {tolerance} of {increment}.",
    "weak peaks": "Its peaks, at about {force}, are far below the usual {usual}.",
    "no detachment": "The tether still holds where the recording ends.",
    "weak detachment": "It detaches at {force}, which is below {limit}.",
    "strong double": "Probably two molecules side by side: it gives way at about {force}, against "
    "the usual {usual}.",
    "staggered double": "Probably two molecules out of step: extra peaks split its increments.",
    "second tether": "Probably several tethers, which break one after another.",
    "several strands": "Probably several strands side by side: its persistence length seems to be "
    "{length}, which is below {limit}.",
    "budget unresolved": "σ² is unresolved in {unresolved} of the {pulls} pulls. The shares allow "
    "for any thermal noise in those, from none to its upper limit.",
    "budget by stride": "σ² changes {factor}-fold with the stride, so the shares are ranges over "
    "the strides that resolve it.",
    "less than noise": "The pulls differ less than their noise alone should make them. Check that "
    "none was loaded twice; otherwise the noise is overstated, and may hide a conformational "
    "share.",
    "stated zero": "The baseline's share comes from the stated error of each curve's zero of "
    "force, which is cautious. The limits allow for a smaller one.",
    "shared baseline": "Teeth of one curve share its baseline, whose error may then add less to "
    "their scatter than is taken here. The limits allow for that.",
    "no baseline": "{unknown} of the pulls have no measured baseline, so any error in their zero "
    "of force counts as conformational.",
    "attachment": "For different molecules or cantilevers, the conformational share also holds "
    "differences in attachment and calibration.",
    "mixed protocols": "Protocols are mixed, and their differences count as conformational.",
    "not pooled": "Not pooled: {some} of the {pulls} pulls.",
    "models rejected": "The thermal share is no surer than its models, of which the Q-test rejects "
    "{some} of {pulls} even at the 1% level.",
    "converged": "The profile has converged, since {reason}: from λ = {start} to {end}, {what} "
    "is {change}.",
    "one way only": "Only reverse pulls could rule out a state that no pull reached.",
    "unfinished": "the pulls end in different states, part of the way through a slow change",
    "overlap": "the work of {pulls} overlaps",
    "small dissipation": "the {pulls} dissipate only about {dissipation}",
    "speeds agree": "the work is Gaussian and the speeds agree",
    "not converged": "The profile has not converged, since {reason}.",
    "not converged with bounds": "The profile has not converged, since {reason}. With {pulls} it "
    "stays uncertain, and {what} is only known to be {change}.",
    "not converged but for its ends": "The profile has not converged, since {reason}. Only the "
    "whole change is fixed: {what} is {change}.",
    "unsampled": "the molecule passes some extensions too quickly to measure them",
    "stiffer spring": "Use a stiffer spring, or more pulls.",
    "too few pulls": "that takes at least {fewest} like pulls",
    "unsettled": "the pulls began at different places, and so were not in equilibrium where their "
    "work starts to count",
    "too fast": "the pulls are too far from equilibrium (their spread shows a dissipation of "
    "{dissipation}, and there may be more)",
    "no overlap": "forward and reverse work do not overlap (each way dissipates {dissipation})",
    "against Crooks": "forward and reverse work break Crooks's theorem, as they do if the pulls "
    "did not begin in equilibrium or the temperature is wrong",
    "one-way jumps": "the molecule jumps over a barrier and never back, which can waste far more "
    "work than its spread shows",
    "not Gaussian": "this estimator needs Gaussian work, and the work is not",
    "too noisy": "the force changes at random from row to row, which adds up to {noise} to the "
    "dissipation that the work seems to show",
    "imprecise": "its standard error reaches {error}, which is above {limit}",
    "speeds disagree": "pulls at another speed or in the other direction contradict it",
    "estimators disagree": "an estimator that suits these pulls better contradicts it",
    "one mode": "pulls that were chosen by their work are no fair sample",
    "more or slower": "It would take {pulls}, or a speed of {speed} or less.",
    "add reverse pulls": "Pull more slowly, and in both directions.",
    "less noise": "Record the force more often, or as an average over each step, and add pulls.",
    "reverse left out": "It leaves out {pulls}, since those that begin beyond this range are "
    "not in equilibrium there.",
    "two sentences": "{first} {second}",
    "aligned by stage": "Work is counted from λ = {start} to {end}, which all these pulls cover. "
    "Nothing is rescaled.",
    "aligned by contour": "Each tooth is rescaled to the median contour length, {length}, and its "
    "drag is taken out. Work is counted from λ = {start} to {end} of that common chain, so a "
    "difference in length alone makes no difference in work.",
}
_OTHER_PACES = "{pace}s that are at least ten times higher or lower."
_NOT_ONE_BARRIER = "The model does not describe these data, so do not rely on its values."
# The cautions on rates. Each has a headline, for a banner, and then its detail.
CAUTIONS = {
    "no rates": (
        "These forces do not scatter as those of a bond under rising force do, so they give no "
        "rates.",
        "Check that they are single ruptures of one kind.",
    ),
    "too narrow for a height": (
        "The range of {pace}s is too narrow for the model of Dudko, Hummer and Szabo.",
        f"Use Bell's model, or add {_OTHER_PACES}",
    ),
    "one pace": (
        "With one {pace}, only the scatter of the forces tells the distance, and every error of "
        "measurement adds to that scatter.",
        f"So the distance has only a lower bound and the rate an upper limit. Add {_OTHER_PACES}",
    ),
    "nearly one pace": (
        "Most ruptures are at nearly the same {pace}, so the values rest on the scatter of the "
        "forces.",
        "Any other source of scatter makes the distance too short and the rate too high.",
    ),
    "too much scatter": (
        _NOT_ONE_BARRIER,
        "For their rise with the {pace}, the forces scatter more than one barrier allows. Double "
        "molecules, unspecific ruptures or a mixture of states do that, and make the distance too "
        "short.",
    ),
    "too little scatter": (
        _NOT_ONE_BARRIER,
        "For their rise with the {pace}, the forces scatter less than one barrier allows. A rule "
        "that selects curves by force does that.",
    ),
    "only limits": (
        "These data give only limits for {parameters}.",
        "More ruptures or a wider range of {pace}s would narrow them.",
    ),
    "few curves": (
        "Only {curves} curves count, which is too few to tell a double molecule or an unspecific "
        "rupture from the rest.",
        "One of those can put the truth outside the limits.",
    ),
    "many strays": (
        "The rates fail to explain {strays} of the {curves} curves, so these are not all pulls of "
        "one kind of molecule.",
        "Look through the curves before you rely on the values.",
    ),
    "weighty rows": (
        "A few rows that are unlike the others weigh heavily on these values.",
        "Without the most extreme {strays}, the distance would be {share} longer.",
    ),
    "several temperatures": (
        "The temperatures span {span} K, but one rate is fitted to them all.",
    ),
    "assumed temperature": ("The table states no temperature, so {kelvin} K is assumed.",),
    "one direction": (
        "A free energy needs both stretches that unfold the molecule and relaxes that refold it.",
        "These sweeps show only one of the two.",
    ),
    "too few cycles": (
        "There are too few cycles for a value of the free energy.",
        "Record more. If other files hold the same molecule, give their sweeps one label.",
    ),
    "cycles without overlap": (
        "The work of the stretches does not overlap that of the relaxes, so the free energy has "
        "only bounds.",
        "Pull more slowly, or record more cycles.",
    ),
    "cycles against Crooks": (
        "The work does not obey Crooks's theorem, so it gives no free energy.",
        "A drifting zero of force, a misfolded state or a second molecule does that.",
    ),
    "unlike speeds": (
        "The stretches and the relaxes ran at different speeds, so their work gives no free "
        "energy.",
        "Crooks's theorem needs each to be the mirror image of the other.",
    ),
    "unlike temperatures": ("The temperatures span {span} K, so there is no one free energy.",),
    "unlike files": (
        "These files differ in their work by more than chance allows, so they give no one free "
        "energy.",
        "They hold different molecules, or their forces are calibrated differently.",
    ),
    "drifting work": (
        "The work changes from the early cycles to the late ones, so the free energy is less "
        "certain than its limits say.",
        "The zero of force may have drifted, the speed changed, or the molecule aged.",
    ),
    "fast hops": (
        "The molecule hops too fast for this recording, so no rates are given.",
        "Unseen hops also make the length and the free energy a few percent too small.",
    ),
    "missed rips": (
        "In {some} of the {sweeps}, the molecule changed its length where no rip was found.",
        "Such sweeps count neither for the rates nor for the free energy.",
    ),
    "unfinished sweeps": (
        "{some} of the {sweeps} did not go all the way from one state to the other.",
        "Their work is left out, and the free energy allows for their number.",
    ),
    "several files": ("The sweeps of {files} files are taken to be of one molecule.",),
    "negative tension": (
        "The force falls to {force}, but a tether cannot push. So the zero of force is wrong, and "
        "no free energy, length or rates are given.",
        "Subtract what the force reads without a tether, or sweep on after the tether breaks.",
    ),
    "zero of one file": (
        "Without the tether, the force read {force}, and the other files may not share that zero. "
        "So no free energy, length or rates are given.",
        "Subtract each file's zero of force, or take the files one at a time.",
    ),
    "zero of force": (
        "Without the tether, the force read {force}.",
        "That is taken as the zero of force here, though not in the teeth.",
    ),
}
