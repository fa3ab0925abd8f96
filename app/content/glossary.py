"""The unit and the meaning of every exported column."""

from functools import cache

_WORK = "pN nm"
_DIFFUSION = "nm^2/s"
_FRICTION = "pN s/nm"
_POWER = "nm^2/Hz"
_COLUMNS = {
    "time": ("s", "time in the recording"),
    "start_time": ("s", "time of the first sample"),
    "end_time": ("s", "time of the last sample"),
    "samples": ("", "number of samples"),
    "stage": ("nm", "position λ of the stage, or of the SMD target"),
    "extension": ("nm", "extension; for a window, its mean"),
    "extension_low": ("nm", "least extension covered"),
    "extension_high": ("nm", "greatest extension covered"),
    "force": ("pN", "internal force of the molecule, without drag"),
    "gradient": ("pN/nm", "slope of the internal force"),
    "diffusion": (
        _DIFFUSION,
        "effective diffusion coefficient σ², empty where unresolved; "
        "for a whole tooth, its geometric mean",
    ),
    "diffusion_high": (_DIFFUSION, "upper 95% limit of σ²; inf where there is only a lower bound"),
    "diffusion_slope": ("nm/s", "slope of σ² against extension"),
    "diffusion_kind": ("", "“value”, “this stride only”, “lower bound” or “unknown”"),
    "diffusion_least": (_DIFFUSION, "least σ² across strides (MD only)"),
    "diffusion_greatest": (_DIFFUSION, "greatest σ² across strides (MD only)"),
    "resolved": ("", "whether σ² has a value"),
    "sample_rate_needed": ("Hz", "least sampling rate that could resolve σ², if a rate can"),
    "noise_sd": ("nm", "standard deviation of the instrument noise"),
    "noise_sd_kind": ("", "“value”, “upper limit” (quote noise_sd_high) or “unknown”"),
    "free_diffusion": (_DIFFUSION, "σ² of the probe with nothing attached; empty where unresolved"),
    "instrument_curves": ("", "number of curves whose free parts measured the instrument"),
    "instrument_id": ("", "the instrument's name in instrument.csv; it changes with its curves"),
    "instrument_status": (
        "",
        "current; outdated if its rows could not be fitted again; own curve if one curve had to "
        "measure it alone",
    ),
    "summary_rows": ("", "number of rows of the summary that use the instrument"),
    "role": ("", "whether the curve measured the instrument, was left out, or is another's copy"),
    "recording_model": ("", "the model of probe and detector that the data chose"),
    "drag_share": ("", "the drag that was subtracted, as a share of the spring's mean force"),
    "window": ("", "number of the window, from 1"),
    "instrument": ("", "number of the instrument, from 1"),
    "left_out_curves": ("", "number of its curves whose free parts were disturbed"),
    "left_out": ("", "whether its free parts were disturbed, and so were not pooled"),
    "resonance": ("Hz", "resonance of the probe in the liquid"),
    "quality": ("", "quality factor Q of that resonance"),
    "implied_spring_constant": ("pN/nm", "spring constant that equipartition gives"),
    "free_friction": (_FRICTION, "friction of the free probe, kT/σ²"),
    "gap_friction": (_FRICTION, "friction from the gap between approach and retract"),
    "approach_diffusion": (_DIFFUSION, "σ² of the free probe from the approaches alone"),
    "retract_diffusion": (_DIFFUSION, "σ² of the free probe from the retracts alone"),
    "calibration": ("", "“ok”, “suspect”, or “averaged” or “unknown” where it cannot be checked"),
    "model_reason": ("", "why that model was chosen"),
    "vibrations": ("", "amplitude and frequency of each line in the spectrum"),
    "advice": ("", "the change of settings that would help most"),
    "power_measured": (_POWER, "one-sided spectral density of the free probe's deflection"),
    "power_model": (_POWER, "the model's density; empty above the frequencies that it describes"),
    "power_thermal": (_POWER, "its part from thermal motion; empty where σ² is unresolved"),
    "power_detector": (_POWER, "its part from the detector's white and 1/f noise"),
    "power_vibration": (_POWER, "its part from vibrations"),
    "q": ("", "Q statistic of the window's residuals"),
    "p_value": ("", "calibrated p-value of Q"),
    "q_critical": ("", "the Q above which a window is rejected at alpha"),
    "rejected": ("", "whether the Q-test rejects the window at alpha"),
    "overall_p_value": ("", "p-value of the Q-test on the whole selection"),
    "rejected_windows": ("", "number of rejected windows"),
    "passed": ("", "whether the whole selection passes the Q-test; see tested"),
    "tested": ("", "false where there are too few samples to test, so that passing means nothing"),
    "transitions": ("", "number of sudden changes of force or noise"),
    "measured_force": ("pN", "force of the spring, as zeroed"),
    "smoothed_force": ("pN", "measured force without its fluctuations"),
    "residual": ("", "standardised innovation of the window's model"),
    "measured_work": (_WORK, "work done by the stage on the recorded pull"),
    "simulated_mean": (_WORK, "mean work of the simulated pulls"),
    "simulated_sd": (_WORK, "their standard deviation, instrument noise included"),
    "simulated_low": (_WORK, "their 2.5th percentile"),
    "simulated_high": (_WORK, "their 97.5th percentile"),
    "instrument_sd": (_WORK, "the part of that standard deviation from instrument noise"),
    "spread_kind": ("", "“value”, “this stride only”, or “upper limit” where σ² is unresolved"),
    "path": ("", "number of the simulated pull"),
    "final_work": (_WORK, "its work at the end of the selection"),
    "tooth": ("", "number of the tooth, as on the page; empty for a range of time"),
    "ends_in": ("", "“unfolding”, “detachment”, “adhesion” or “unbroken”"),
    "edited": ("", "whether the tooth was added or trimmed by the user"),
    "peak_force": ("pN", "top of the smoothed measured force"),
    "rupture_time": ("s", "time of the rupture"),
    "rupture_force": ("pN", "force on the molecule at rupture, allowing for drag"),
    "loading_rate": ("pN/s", "rise of force just before the rupture"),
    "contour_length": ("nm", "contour length of the tooth's worm-like chain"),
    "contour_increment": ("nm", "contour length that the unfolding released"),
    "persistence_length": ("nm", "persistence length, held fixed in the chain's fit"),
    "curve": ("", "name of the curve"),
    "curve_number": ("", "which curve of its file this is, from 1"),
    "status": ("", "“sawtooth”, “irregular”, “miss”, “thermal” or “MD pull”"),
    "recording": ("", "“afm” or “smd”"),
    "source_file": ("", "the files that were read"),
    "source_sha256": ("", "their SHA-256 checksums"),
    "spring_constant": ("pN/nm", "spring constant used"),
    "temperature": ("K", "temperature used"),
    "speed": ("nm/s", "mean speed of the stage"),
    "sample_rate": ("Hz", "sampling rate, before any stride"),
    "assumed": ("", "constants that neither the file nor the user gave"),
    "read_options": ("", "what the user gave in place of the file's own values, as JSON"),
    "edits": ("", "the user's corrections to the curve, as JSON"),
    "windows": ("", "number of windows M used"),
    "noise_scheme": ("", "noise scheme used"),
    "stride": ("", "stride used"),
    "alpha": ("", "level of the tests"),
    "lag": ("", "lag of the Q-test, in samples"),
    "paths": ("", "number of simulated pulls"),
    "seed": ("", "seed of the simulation"),
    "verdict": ("", "the fit in one sentence"),
    "tone": ("", "the verdict's colour: “good”, “info” (untested) or “warning”"),
    "findings": ("", "what to know before quoting these numbers"),
    "problem": ("", "why there is no fit"),
    "table": ("", "file that holds the tooth's windows"),
    "cause": ("", "why the file failed, and what to do"),
    "scheme": ("", "noise scheme of this row"),
    "standing": (
        "",
        "whether the data leave it “preferred”, “allowed”, “ruled out” or “inapplicable”",
    ),
    "time_scale": ("s", "1/(2π frequency)"),
    "frequency": ("Hz", "frequency of the motion"),
    "friction": ("pN s/nm", "friction that motion at this frequency meets"),
    "long_time_friction": ("pN s/nm", "friction of slow motion, kT/σ²"),
    "scanned_stride": ("", "stride of this row"),
    "mean_q": ("", "Q, averaged over the windows"),
    "scanned_windows": ("", "number of windows M of this row"),
    "pull": ("", "name of the pull"),
    "group": ("", "its group"),
    "pooled": ("", "whether its work enters the pooled results"),
    "not_pooled_because": ("", "why it does not"),
    "pooled_work": (_WORK, "measured work from the start of the common, aligned range"),
    "thermal_sd": (_WORK, "thermal standard deviation of that work; see spread_kind"),
    "baseline_sd": (_WORK, "its standard deviation from the uncertain zero of force"),
    "outlier_rank": ("", "rank among the outliers, from 1"),
    "outlier_reasons": ("", "what sets the pull apart"),
    "source": ("", "thermal, detector, baseline or conformational"),
    "share": ("", "its share, from 0 to 1; empty unless share_kind is “value”"),
    "share_least": ("", "least share that the doubt about σ² allows"),
    "share_greatest": ("", "greatest share that the doubt about σ² allows"),
    "share_kind": ("", "“value”, “range” (σ² is in some doubt) or “bound” (no pull resolves σ²)"),
    "work": (_WORK, "final work"),
    "density_mixture": ("1/(pN nm)", "density of the work, with thermal noise counted once"),
    "density_paper": ("1/(pN nm)", "the paper's method, which resamples and counts it twice"),
    "density_gaussian": ("1/(pN nm)", "a Gaussian fitted to the measured work"),
    "density_kernel": ("1/(pN nm)", "a kernel estimate from the measured work"),
    "relative_extension": ("", "extension over the tooth's contour length"),
    "friction_kind": ("", "“value”, “upper limit” (quote excess_friction_high) or “unknown”"),
    "excess_friction": ("pN s/nm", "friction that the molecule adds to the bare probe's"),
    "bare_friction": ("pN s/nm", "friction of the bare probe, which the teeth are compared with"),
    "pooled_teeth": ("", "number of teeth that this result rests on"),
    "residual_force": ("pN", "measured force less the chain's, averaged over the teeth"),
    "scatter": ("", "variance of the residuals over what the models predict"),
    "estimator": ("", "how the free energy was estimated"),
    "free_energy": (
        _WORK,
        "change in free energy of molecule and spring; empty if it does not hold",
    ),
    "expected_bias": (_WORK, "how far above the truth the models expect the estimate to lie"),
    "remark": ("", "what limits this estimate"),
    "pulls": ("", "number of pulls whose work is pooled"),
    "alignment": ("", "how the pulls were aligned, and over which range"),
    "settings": ("", "the settings asked for, as JSON; the table of pulls has those used"),
    "spa_lab_version": ("", "version of SPA Lab"),
    "units": ("", "units of the columns"),
}
_DERIVED = {"error": "standard error", "low": "lower 95% limit", "high": "upper 95% limit"}


@cache
def define(column: str) -> tuple[str, str]:
    """The unit, empty for a pure number or text, and the meaning."""
    base, _, ending = column.rpartition("_")
    if column not in _COLUMNS and ending in _DERIVED and base in _COLUMNS:
        return _COLUMNS[base][0], f"{_DERIVED[ending]} of {base}"
    return _COLUMNS.get(column, ("", ""))


def all_columns() -> list[str]:
    estimates = ("force", "gradient", "diffusion", "noise_sd")
    derived = {f"{name}_{ending}" for name in estimates for ending in _DERIVED}
    derived |= {"excess_friction_low", "excess_friction_high"}
    derived |= {"long_time_friction_low", "long_time_friction_high"}
    derived |= {"residual_force_error", "scatter_error"}
    limited = ("free_diffusion", "resonance", "quality", "implied_spring_constant", "gap_friction")
    derived |= {f"{name}_{ending}" for name in limited for ending in ("low", "high")}
    return sorted(
        {*_COLUMNS, *derived, "contour_length_error", "share_low", "share_high"}
        - {"noise_sd_error"}
    )
