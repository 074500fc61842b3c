version: 1
cases:
  - name: 角位是零时要写“零”
    inputs:
      金额: "16409.02"
    steps:
      - step: 转换用户的金额
        output: 壹万陆仟肆佰零玖元零贰分

  - name: 拒绝三位小数
    inputs:
      金额: "1.234"
    steps:
      - step: 转换用户的金额
        exit_code: 1
        output:
          contains: 最多两位小数
