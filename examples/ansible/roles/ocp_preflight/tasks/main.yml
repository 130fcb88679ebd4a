---
- name: Check the site
  ansible.builtin.command:
    argv: "{{ [ocp_preflight_command, 'check', '--dir', ocp_preflight_dir, '--format', 'json'] + ocp_preflight_args }}"
  register: ocp_preflight_run
  # It only reads, so it runs in check mode too and changes nothing.
  check_mode: false
  changed_when: false
  failed_when: false

- name: Stop when there is no report
  ansible.builtin.fail:
    msg: 'ocp-preflight gave no report: {{ ocp_preflight_run.stderr | default(ocp_preflight_run.msg, true) }}'
  when: not ocp_preflight_run.stdout | default('')

- name: Register the report
  ansible.builtin.set_fact:
    ocp_preflight_report: '{{ ocp_preflight_run.stdout | from_json }}'

- name: Show the failures and warnings
  ansible.builtin.debug:
    msg: >-
      {{ [item.message] + (item.fix | default('')).splitlines() | map('trim') | list
         + (['See it: ' ~ item.reproduce] if 'reproduce' in item else []) }}
  loop: "{{ ocp_preflight_report.results | selectattr('status', 'in', ['fail', 'error', 'warn']) | list }}"
  loop_control:
    label: '{{ item.status | upper }} {{ item.check }} {{ item.target }}'

- name: Stop unless the site is ready
  ansible.builtin.fail:
    msg: >-
      {{ ocp_preflight_report.cluster.domain }} is {{ ocp_preflight_report.verdict }}.
      {% for result in ocp_preflight_report.results if result.status in ['fail', 'error'] %}
      [{{ result.check }}] {{ result.message }}
      {% endfor %}
  when: ocp_preflight_run.rc != 0
