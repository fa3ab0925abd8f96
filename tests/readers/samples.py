"""One simulated retract and one steered run, and small writers for every format."""

import io
import struct
import zipfile
from functools import cache

import numpy as np
import pytest

import spa_core as spa
from spa_core.synthetic import Sawtooth

K = 50.0
RATE = 5000.0
SPEED = 1000.0
SENSITIVITY = 40.0
KJ = 1.66053907  # pN·nm in a kJ/mol
KCAL = 4.184 * KJ


@cache
def retract(seed=0, **settings):
    """Time (s), stage (nm) and force (pN)."""
    defaults = {"domains": 3, "sample_rate": RATE, "speed": SPEED, "spring_constant": K}
    recording = Sawtooth(**defaults | settings).simulate(seed)
    return recording.time, recording.stage, recording.force


def approach(stage, seed=1):
    """The way in, far end first: free, then pressing on the surface."""
    noise = np.random.default_rng(seed).normal(0, 15, stage.size)
    return stage[::-1], K * np.minimum(stage[::-1], 0) + noise


@cache
def steered():
    """Time (ps), target and position (nm) of a run with k = 1000 kJ/mol/nm²."""
    time = np.arange(400) * 0.1
    target = 1.5 + 0.02 * time
    return time, target, target - 0.1 + np.random.default_rng(3).normal(0, 0.05, time.size)


def rows(*columns, separator=",", number="{:.9g}"):
    return "".join(
        separator.join(map(number.format, row)) + "\n" for row in zip(*columns, strict=True)
    )


def upload(text, name="pull.csv", encoding="utf-8"):
    return spa.InputFile(name, text if isinstance(text, bytes) else text.encode(encoding))


def table(header, *columns, **style):
    return upload(header + "\n" + rows(*columns, **style))


def clean_text():
    return "# k_pN_per_nm=50\ntime_s,stage_nm,force_pN\n" + rows(*retract())


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", compression) as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, compression)
    return stream.getvalue()


def _nanoscope_header(samples, version, channel, reverse_speed=1.0):
    volts = samples * SPEED / RATE / 10
    speed = volts * RATE / samples
    return [
        "\\*Force file list",
        f"\\Version: {version}",
        "\\@Sens. Zsens: V 10.0 nm/V",
        f"\\@Sens. DeflSens: V {SENSITIVITY} nm/V",
        "\\*Ciao force list",
        f"\\Scan rate: {RATE / 2 / samples}",
        f"\\Forward vel.: {speed}",
        f"\\Reverse vel.: {speed * reverse_speed}",
        f"\\@4:Ramp size Zsweep: V [Sens. Zsens] (0.0067 V/LSB) {volts} V",
        "\\*Ciao force image list",
        f"\\Samps/line: {samples} {samples}",
        f"\\Spring Constant: {K / 1e3}",
        '\\@4:Image Data: S [Deflection] "Deflection"',
        f"\\@4:Ramp size: V [Sens. Zsens] (0.0067 V/LSB) {volts} V",
        *channel,
    ]


def nanoscope(version="0x06120002", width=2, reverse_speed=1.0, hold=0, across=1):
    """With `across` above 1 it is a square force volume, whose curves are 10 pN apart."""
    _, stage, force = retract()
    both = np.concatenate([approach(stage)[1][::-1], force, np.full(hold, force[0])])
    both = np.concatenate([both + 10 * curve for curve in range(across**2)])
    data = np.round(-both / K / SENSITIVITY / 1e-5).astype(f"<i{width}").tobytes()
    channel = [
        "\\Data offset: 2048",
        f"\\Data length: {len(data)}",
        "\\Bytes/pixel: 2",
        "\\@4:Z scale: V [Sens. DeflSens] (0.00001 V/LSB) 2.5 V",
        "\\*File list end",
    ]
    header = "\r\n".join(_nanoscope_header(force.size, version, channel, reverse_speed))
    mode = "Force Volume" if across > 1 else "Force"
    ramp = f"\\*Ciao force list\r\n\\Hold Samples: {hold}\r\n\\force/line: {across}"
    header = header.replace("\\*Ciao force list", f"\\Operating mode: {mode}\r\n{ramp}")
    return header.encode().ljust(2048, b"\0") + data


def nanoscope_text():
    _, stage, force = retract()
    header = "".join(f'"{line}"\r\r\n' for line in _nanoscope_header(force.size, "0x09000103", []))
    way_in, bend = approach(stage)
    columns = (-way_in, -stage, -bend / K / SENSITIVITY, -force / K / SENSITIVITY)
    names = "Calc_Ramp_Ex_nm\tCalc_Ramp_Rt_nm\tDefl_V_Ex\tDefl_V_Rt\t\r\n"
    return (header + names + rows(*columns, separator="\t")).encode()


def nanosurf():
    _, stage, force = retract()
    header = [
        "[DataSet]",
        "Gr0-Ch0=DataSet-0:0\r\nGr0-Ch7=DataSet-0:7",
        f"[DataSet\\Calibration\\Cantilever]\r\nProp0=D[{K / 1e3}]*[N/m]",
        "[DataSet\\Parameters\\Spectroscopy]",
        f"BwModDatapoints=L[{stage.size}]*[]\r\nBwModTime=D[{stage.size / RATE}]*[s]",
    ]
    data = b""
    for index, name, unit, span, values in (
        (0, "Deflection", "N", 1e-8, -force * 1e-12),
        (7, "Z-Axis Sensor", "m", 1e-5, -stage * 1e-9),
    ):
        header += [f"[DataSet-0:{index}]", f"Points={stage.size}", "Lines=1", "SaveBits=32"]
        header += ["Frame=Spec backward", "Dim0Unit=m", f"Dim2Name={name}", f"Dim2Unit={unit}"]
        header += [f"Dim2Range={span}", f"Dim2Min={-span / 2}"]
        data += np.round(values[::-1] / span * 2**32).astype("<i4").tobytes()
    return "\r\n".join([*header, "", "#!"]).encode() + data


def jpk(seed=0):
    time, stage, force = retract(seed)
    members = {"header.properties": "type=spm-forcefile\n"}
    for index, (style, z, f) in enumerate(
        [("extend", *approach(stage)), ("retract", stage, force)]
    ):
        lines = [
            f"force-segment-header.{line}"
            for line in (
                f"settings.style={style}",
                f"num-points={z.size}",
                f"duration={time.size / RATE}",
            )
        ]
        lines.append("channels.list=vDeflection measuredHeight")
        for name, unit, steps, values in (
            (
                "vDeflection",
                "V",
                {"distance": SENSITIVITY * 1e-9, "force": K / 1e3},
                -f / K / SENSITIVITY,
            ),
            ("measuredHeight", "m", {"nominal": 2.0}, z * 0.5e-9),
        ):
            slots = ["volts", *steps]
            keys = ["data.type=float-data", f"data.unit.unit={unit}", f"data.file.name={name}.dat"]
            keys += [
                f"conversion-set.conversions.{k}" for k in ("base=volts", f"default={slots[-1]}")
            ]
            for base, (slot, factor) in zip(slots, steps.items(), strict=False):
                entries = ["defined=true", f"base-calibration-slot={base}", "scaling.offset=0"]
                entries.append(f"scaling.multiplier={factor}")
                keys += [f"conversion-set.conversion.{slot}.{entry}" for entry in entries]
            lines += [f"channel.{name}.{key}" for key in keys]
            members[f"segments/{index}/{name}.dat"] = values.astype(">f4").tobytes()
        members[f"segments/{index}/segment-header.properties"] = "\n".join(lines)
    return zipped(members)


def jpk_map(spoil=lambda data: data[:4] * (len(data) // 4), member="vDeflection.dat"):
    """Three pixels, of which the second is spoilt: by default, saturated."""
    with zipfile.ZipFile(io.BytesIO(jpk())) as curve:
        members = {
            name if name == "header.properties" else f"index/{pixel}/{name}": curve.read(name)
            for pixel in range(3)
            for name in curve.namelist()
        }
    name = f"index/1/segments/1/{member}"
    return zipped(members | {name: spoil(members[name])})


def jpk_text():
    time, stage, force = retract()
    header = (
        f"# TEXT EXPORT\n# force-settings.retract-k-length: {time.size}\n# segment: retract\n"
        f"# columns: measuredHeight vDeflection time\n# sensitivity: {SENSITIVITY * 1e-9}\n"
        f"# springConstant: {K / 1e3}\n# units: m N s\n"
    )
    return (header + rows(stage * 1e-9, -force * 1e-12, time, separator=" ")).encode()


def wave(name, values, *, note="", labels=(), unit="", step=None):
    """An Igor wave of version 5."""
    data, shape = np.asarray(values, "<f8").tobytes("F"), (*np.shape(values), 0, 0, 0)[:4]
    names = b"".join(label.encode().ljust(32, b"\0") for label in ("", *labels)) if labels else b""
    header = bytearray(384)
    struct.pack_into("<hhiii", header, 0, 5, 0, 320 + len(data), 0, len(note))
    struct.pack_into("<i", header, 40, len(names))
    struct.pack_into("<ih", header, 76, np.size(values), 4)
    struct.pack_into("<32s", header, 92, name.encode())
    struct.pack_into("<4id", header, 132, *shape, step or 1)
    struct.pack_into("<4s4s", header, 212, unit.encode(), b"s" if step else b"")
    struct.pack_into("<H", header, 2, -sum(struct.unpack("<192H", header)) % 65_536)
    return bytes(header) + data + note.encode() + names


def asylum(directions="NaN,1,-1"):
    _, stage, force = retract()
    way_in, bend = approach(stage)
    columns = [-np.append(way_in, stage) * 1e-9, -np.append(bend, force) / K * 1e-9]
    note = (
        f"SpringConstant: {K / 1e3}\rInvOLS: {SENSITIVITY * 1e-9}\r"
        f"Indexes: 0,{stage.size},{2 * stage.size - 1}\rDirection: {directions}\r"
    )
    return wave("Curve", np.transpose(columns), note=note, labels=("ZSnsr", "Defl"), step=1 / RATE)


def experiment():
    _, stage, force = retract()
    waves = [
        wave("stage", stage * 1e-9, unit="m", step=1 / RATE, note="Spring constant: 0.05 N/m"),
        wave("force", force * 1e-12, unit="N", step=1 / RATE),
    ]
    return b"".join(struct.pack("<Hhi", 3, 0, len(one)) + one for one in waves)


def written(save):
    stream = io.BytesIO()
    save(stream)
    return stream.getvalue()


def separation_experiment(stated=f"SpringConstant: {K / 1e3}\r"):
    time, stage, force = retract()
    note = f"{stated}InvOLS: {SENSITIVITY * 1e-9}\rTriggerTime: 0\rDwellTime: 0\r"
    signals = {"Time": time, "Sep": (stage - force / K) * 1e-9, "Force": -force * 1e-12}
    waves = [wave(f"Image1{name}", values, note=note) for name, values in signals.items()]
    return b"".join(struct.pack("<Hhi", 3, 0, len(one)) + one for one in waves)


def workshop(gain=1e3 / SENSITIVITY, stiffness=K / 1e3):
    _, stage, force = retract()
    way_in, bend = approach(stage)
    header = (
        f"Force-Distance Curve\nLight Lever Gain, mV/nm:\t{gain}\n"
        f"Force Constant, nN/nm:\t{stiffness}\nZ Rate, nm/s:\t{SPEED}\nHold Time, s:\t1.000000\n\n"
        "Extend Z-Sense(nm),Extend T-B(V),Retract Z-Sense(nm),Retract T-B(V)\n"
    )
    columns = (900 - way_in, -bend / K / SENSITIVITY, 900 - stage, -force / K / SENSITIVITY)
    return (header + rows(*columns)).encode()


def npz():
    named = dict(zip(("time_s", "stage_nm", "force_pN"), retract(), strict=True))
    return written(lambda stream: np.savez(stream, k_pN_per_nm=K, **named))


def npy():
    time, stage, force = retract()
    names = "time_s,stage_nm,extension_nm,force_pN"
    records = np.rec.fromarrays([time, stage, stage - force / K, force], names=names)
    return written(lambda stream: np.save(stream, records))


def hdf5(extra=lambda root: None):
    h5py = pytest.importorskip("h5py")

    def save(stream):
        with h5py.File(stream, "w") as root:
            root.attrs["spring constant (N/m)"] = K / 1e3
            for name, unit, values in zip(
                ("time", "stage", "force"), ("s", "nm", "pN"), retract(), strict=True
            ):
                root.create_dataset(f"pull/{name}", data=values, compression="gzip").attrs[
                    "units"
                ] = unit
            extra(root)

    return written(save)


def tdms():
    from nptdms import ChannelObject, RootObject, TdmsWriter

    def save(stream):
        _, stage, force = retract()
        with TdmsWriter(stream) as writer:
            channels = [
                ChannelObject("AFM", name, values, {"unit_string": unit, "wf_increment": 1 / RATE})
                for name, unit, values in (
                    ("Piezo", "um", stage / 1e3),
                    ("Force", "nN", force / 1e3),
                )
            ]
            writer.write_segment([RootObject({"k (pN/nm)": K}), *channels])

    return written(save)


def workbook():
    import openpyxl

    book = openpyxl.Workbook()
    book.active.append(["Notes on the day"])
    sheet = book.create_sheet("pull")
    for row in (["Spring constant", K, "pN/nm"], [], ["Time", "Stage", "Force"], ["s", "nm", "pN"]):
        sheet.append(row)
    for row in zip(*retract(), strict=True):
        sheet.append(row)
    return written(book.save)


def xvg(title, *columns):
    return f'@    title "Pull {title}"\n@TYPE xy\n' + rows(*columns, separator="\t")


def gromacs():
    time, target, position = steered()
    return xvg("COM", time, position), xvg("force", time, 1000 * (target - position))


def namd(
    part=slice(None), header="Info: NAMD 2.14\nInfo: TIMESTEP 2\nInfo: LANGEVIN TEMPERATURE 310\n"
):
    time, target, position = (column[part] for column in steered())
    direction = np.array([[0.6], [0.0], [-0.8]])
    columns = [*(10 * position * direction), *(1000 * KJ * (target - position) * direction)]
    lines = rows(np.round(time * 500), *columns, separator=" ").splitlines(keepends=True)
    return header + "".join(f"SMD  {line}TIMING: 1 CPU: 2\n" for line in lines)


def plumed(part=slice(None), kappa=1000.0):
    time, target, position = steered()
    columns = (time, position, target, np.broadcast_to(kappa, time.shape))
    header = "#! FIELDS time d pull.d_cntr pull.d_kappa\n"
    return header + rows(*(column[part] for column in columns), separator=" ")


def colvars():
    """In NAMD's units."""
    time, target, position = steered()
    columns = (np.round(time * 500), 10 * position, 100 / 4.184 * (target - position), 10 * target)
    return "# step  d  fa_d  x0_d\n" + rows(*columns, separator="  ")


def amber_jar():
    _, target, position = steered()
    force = 100 / 4.184 * (target - position)
    return rows(
        10 * target,
        10 * position,
        force,
        np.cumsum(force) * 0.02,
        separator="  ",
        number="{:12.5f}",
    )


def amber_smd():
    """The second of two coordinates is the one that is pulled."""
    time, target, position = steered()
    one = np.ones_like(time)
    columns = (
        time + 20,
        3 + position,
        10 * position,
        5 * one,
        10 * target,
        one,
        10 / 4.184 * one,
        np.cumsum(100 / 4.184 * (target - position)) * 0.02,
    )
    header = "#\n# MD time (ps), CV, handle_position, spring_constant, work\n#\n"
    return header + rows(*columns, separator=" ")


AFM = {
    "table": lambda: clean_text().encode(),
    **{make.__name__: make for make in (nanoscope, nanoscope_text, jpk, jpk_text, asylum)},
    "workshop": workshop,
    "nanosurf": nanosurf,
    **{make.__name__: make for make in (experiment, npz, npy, hdf5, tdms, workbook)},
    "zip": lambda: zipped({"day/pull.csv": clean_text(), "day/other.csv.txt/.hidden": "x"}),
}
MD = {
    "gromacs": lambda: gromacs(),
    "namd": lambda: [namd()],
    "plumed": lambda: [plumed()],
    "colvars": lambda: [colvars(), "structure a.psf\ntimestep 2.0 ;# fs\ncolvars on\n"],
    "amber_jar": lambda: [
        amber_jar(),
        "&cntrl jar=1, dt=0.002 /\n&wt type='DUMPFREQ', istep1=50 /\n",
    ],
    "amber_smd": lambda: [amber_smd()],
}


@cache
def files(kind):
    """A sample of a format, under names that give nothing away."""
    contents = [AFM[kind]()] if kind in AFM else MD[kind]()
    return [upload(content, f"sample{'ab'[i]}") for i, content in enumerate(contents)]
