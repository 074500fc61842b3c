#!/usr/bin/env python3
"""把金额转换为人民币大写，每个金额一行。"""

import argparse
import re
import sys

DIGITS = "零壹贰叁肆伍陆柒捌玖"
UNITS = ((10**8, "亿"), (10**4, "万"), (1000, "仟"), (100, "佰"), (10, "拾"))
AMOUNT = re.compile(r"[¥￥]?(\d{1,12}|\d{1,3}(?:,\d{3}){1,3})(?:\.(\d{1,2}))?")


def spell(number):
    for size, unit in UNITS:
        if number >= size:
            high, low = divmod(number, size)
            # 紧邻的低位是 0 时，无论连续几个 0，都只写一个“零”。
            gap = "零" if 0 < low < size // 10 else ""
            return spell(high) + unit + gap + (spell(low) if low else "")
    return DIGITS[number]


def convert(text):
    match = AMOUNT.fullmatch(text)
    if not match:
        sys.exit(f"ERROR: 无法识别金额 {text}：须小于一万亿元，最多两位小数")
    yuan = int(match[1].replace(",", ""))
    jiao, fen = map(int, (match[2] or "").ljust(2, "0"))
    if not jiao and not fen:
        return spell(yuan) + "元整"
    words = spell(yuan) + "元" if yuan else ""
    if jiao:
        words += DIGITS[jiao] + "角"
    elif yuan:
        words += "零"
    return words + (DIGITS[fen] + "分" if fen else "")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("amounts", nargs="+", metavar="金额")
    for amount in parser.parse_args().amounts:
        print(convert(amount))


if __name__ == "__main__":
    main()
