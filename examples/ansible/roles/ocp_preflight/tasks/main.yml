---
# The commands only read, so they run in check mode too and change nothing.
- name: See whether the settings require checks
  ansible.builtin.command:
    argv: >-
      {{ ['grep', '-Eqs', '^[^#]*require.? *:', '--']
         + [ocp_preflight_dir, '.'] | product(ocp_preflight_settings_names) | map('join', '/') | list }}
  register: ocp_preflight_settings_search
  check_mode: false
  changed_when: false
  failed_when: false

- name: Read the login shell's proxy variables
  ansible.builtin.shell: >-
    "${SHELL:-sh}" -lc 'echo; env' </dev/null | grep -Ei '^(https?|no)_proxy='
  register: ocp_preflight_login_shell
  when: ocp_preflight_proxy is not mapping
  # Being a variable, this also outranks ansible_become in an inventory.
  vars:
    ansible_become: false
  no_log: true
  check_mode: false
  changed_when: false
  failed_when: false

- name: Check the site
  ansible.builtin.command:
    cmd: >-
      sh -c {{ ocp_preflight_launcher | quote }} sh
      {{ ocp_preflight_command | quote }} check --dir {{ ocp_preflight_dir | quote }} --format json
      {{ '--require ' ~ [ocp_preflight_require] | flatten | join(',') | quote if ocp_preflight_require else '' }}
      {{ ocp_preflight_arg_line }}
    stdin: |
      {% for name, value in (ocp_preflight_proxy or {}).items() %}
      {{ name }}={{ value }}
      {% endfor %}
      {{ ocp_preflight_login_shell.stdout | default('') }}
  register: ocp_preflight_run
  no_log: true
  check_mode: false
  changed_when: false
  failed_when: false

- name: Stop when there is no report
  ansible.builtin.fail:
    msg: >-
      ocp-preflight gave no report:
      {{ 'its output is not JSON.' if ocp_preflight_run.stdout | default('') else
         ocp_preflight_run.stderr | default('') or ocp_preflight_crash.splitlines()[-1:] | join or ocp_preflight_run.msg }}
  vars:
    # Such as an open quote in the arguments. Over SSH, the module's traceback is in its standard output.
    ocp_preflight_crash: "{{ ocp_preflight_run.module_stdout | default('') or ocp_preflight_run.module_stderr | default('') }}"
  when: ocp_preflight_run.stdout | default('') is not match('[{]')

- name: Register the report
  ansible.builtin.set_fact:
    ocp_preflight_report: '{{ ocp_preflight_run.stdout | from_json }}'

- name: Show the failures and warnings
  ansible.builtin.debug:
    msg: >-
      {{ [item.message] + (item.fix | default('')).splitlines() | map('regex_replace', '^  ', '') | list
         + (['See it: ' ~ item.reproduce] if 'reproduce' in item else []) }}
  loop: "{{ ocp_preflight_report.results | selectattr('status', 'in', ['fail', 'error', 'warn']) | list }}"
  loop_control:
    label: '{{ item.status | upper }} {{ item.check }} {{ item.target }}'

- name: Show what was not verified
  ansible.builtin.debug:
    msg: >-
      {%- set lines = [] -%}
      {%- set checks = {} -%}
      {%- for entry in ocp_preflight_report.unverified -%}
      {%- set _ = checks.setdefault(entry.step | default(entry.reason), []).append(entry.check) -%}
      {%- endfor -%}
      {%- for step, ids in checks.items() -%}
      {%- set _ = lines.append(ids | unique | join(', ') ~ ': ' ~ step) -%}
      {%- endfor -%}
      {{ lines }}
  when: ocp_preflight_report.unverified | length > 0

- name: Stop unless the site is ready
  vars:
    ocp_preflight_by_warnings: "{{ ocp_preflight_report.verdict == 'not-ready' and ocp_preflight_report.summary.fail == 0 }}"
  ansible.builtin.fail:
    msg: >-
      {{ ocp_preflight_report.cluster.domain }} is {{ ocp_preflight_report.verdict }}
      {{- ', since --strict counts warnings' if ocp_preflight_by_warnings else '' }}.
      {%- for result in ocp_preflight_report.results if result.status in ['warn' if ocp_preflight_by_warnings else 'fail', 'error'] %}
      [{{ result.check }}] {{ result.message }}
      {%- endfor %}
      {%- for entry in ocp_preflight_report.unverified if ocp_preflight_report.verdict == 'no-verdict' and entry.required | default(false) %}
      [{{ entry.check }}] Required, but not established: {{ entry.reason }}
      {%- endfor %}
      {{- ' But: ' ~ ocp_preflight_run.stderr if ocp_preflight_report.verdict == 'ready' else '' }}
  when: ocp_preflight_run.rc != 0
